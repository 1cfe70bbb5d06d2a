#include "seam/validation.h"

#include "seam/tally.h"
#include "seam/trees.h"

namespace adagbdt {

TreeScorer fast_scorer(const lgb::Dataset& validation) {
  const auto data = std::make_shared<TrainingData>(validation);
  if (!data->table()) return nullptr;
  return [data, leaves = std::make_shared<RowLeaves>()](const lgb::Tree& tree, double* score) {
    if (tree.is_linear() || tree.num_leaves() > RowLeaves::kMostVectorLeaves) return false;
    leaves->route(*data->table(), shape_of(tree, *data), Gradients{}, OMP_NUM_THREADS());
    leaves->add_scores(leaf_values(tree), score, OMP_NUM_THREADS());
    ++path_tally.routed_trees;
    return true;
  };
}

}  // namespace adagbdt
