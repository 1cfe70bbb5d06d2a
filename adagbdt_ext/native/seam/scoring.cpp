#include "seam/scoring.h"

#include "seam/cluster.h"
#include "seam/validation.h"

namespace adagbdt {

void Scoring::adopt_objective() {
  const lgb::ObjectiveFunction*& objective = host_.objective();
  std::optional<ClassLoss> loss = objective ? class_loss_of(*objective) : std::nullopt;
  objective_ = loss ? std::make_unique<ClassObjective>(*objective, std::move(*loss)) : nullptr;
  if (objective_) objective = objective_.get();
}

void Scoring::adopt_validation_sets() const { adagbdt::adopt_validation_sets(host_, fast_scorer); }

std::optional<int> Scoring::correct_rows() const {
  return objective_ ? std::optional(objective_->correct_rows()) : std::nullopt;
}

void Scoring::renew_leaves(lgb::Tree* tree, const RowLeaves& leaves, const uint64_t* bag,
                           const double* score) const {
  const lgb::ObjectiveFunction& objective = *host_.objective();
  const auto residual = [score](const lgb::label_t* label, int row) { return label[row] - score[row]; };
  std::vector<std::vector<int>> members = leaves.rows_by_leaf(OMP_NUM_THREADS());
  // As in LightGBM, a leaf's value is the mean over the workers that have rows in it.
  std::vector<double> totals(2 * members.size());
  for_tasks(OMP_NUM_THREADS(), tree->num_leaves(), [&](int leaf, int) {
    std::vector<int>& rows = members[leaf];
    const auto left_out = [bag](int row) { return !(bag[row / 64] >> (row % 64) & 1); };
    if (bag) rows.erase(std::remove_if(rows.begin(), rows.end(), left_out), rows.end());
    if (rows.empty()) return;
    totals[2 * leaf] =
        objective.RenewTreeOutput(tree->LeafOutput(leaf), residual, rows.data(), nullptr, rows.size());
    totals[2 * leaf + 1] = 1;
  });
  sum_over_workers(totals);
  for (int leaf = 0; leaf < tree->num_leaves(); ++leaf) {
    tree->SetLeafOutput(leaf, totals[2 * leaf] / std::max(1.0, totals[2 * leaf + 1]));
  }
}

}  // namespace adagbdt
