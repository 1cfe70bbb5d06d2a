#include "seam/scoring.h"

#include "seam/api.h"
#include "seam/cluster.h"
#include "seam/release.h"
#include "seam/tally.h"
#include "seam/validation.h"

namespace adagbdt {

void Scoring::adopt_objective() {
  const lgb::ObjectiveFunction*& objective = host_.objective();
  metrics_.set_link(objective ? link_of(*objective) : OutputLink{});
  percentile_ = objective ? percentile_of(*objective) : std::nullopt;
  std::optional<Loss> loss = objective ? loss_of(*objective) : std::nullopt;
  objective_ = loss ? std::make_unique<Objective>(host_, *objective, std::move(*loss)) : nullptr;
  if (objective_) objective = objective_.get();
}

void Scoring::adopt_validation_sets() {
  adagbdt::adopt_validation_sets(host_, fast_scorer);
  metrics_.adopt(host_);
}

std::optional<int> Scoring::correct_rows() const {
  return objective_ ? objective_->correct_rows() : std::nullopt;
}

void Scoring::renew_leaves(lgb::Tree* tree, const RowLeaves& leaves, const uint64_t* bag,
                           const double* score) const {
  const std::vector<int>& numbers = leaves.stored_as();
  std::vector<std::optional<double>> by_number;
  leaves.with_numbers([&](const auto* number_of) {
    by_number = percentiles_.find(percentile_->alpha,
                                  {percentile_->targets, score, bag, kPercentilesByNextWeight}, number_of,
                                  *std::max_element(numbers.begin(), numbers.end()) + 1, OMP_NUM_THREADS());
  });
  // As in LightGBM, a leaf's value is the mean over the workers that have rows in it.
  std::vector<double> totals;
  for (const int number : numbers)
    totals.insert(totals.end(), {by_number[number].value_or(0), by_number[number] ? 1.0 : 0.0});
  sum_over_workers(totals);
  for (int leaf = 0; leaf < tree->num_leaves(); ++leaf)
    tree->SetLeafOutput(leaf, totals[2 * leaf] / std::max(1.0, totals[2 * leaf + 1]));
  ++path_tally.percentiles;
}

API adagbdt_path_tally(int64_t* counts) {
  for (const auto* count : {&path_tally.gradients, &path_tally.percentiles, &path_tally.routed_trees,
                            &path_tally.metrics, &path_tally.sparse_columns})
    *counts++ = *count;
  return nullptr;
}

}  // namespace adagbdt
