// Between our shapes and LightGBM's trees.
#pragma once

#include "growth/row_leaves.h"
#include "seam/training_data.h"

namespace adagbdt {

Shape shape_of(const lgb::Tree& tree, const TrainingData& data);

std::vector<double> leaf_values(const lgb::Tree& tree);

std::unique_ptr<lgb::Tree> make_tree(const Shape& shape, const PerNode<LeafSums>& sums,
                                     const PerNode<double>& values, const std::vector<double>& gains,
                                     const TrainingData& data);

// Routes all rows with LightGBM's own partition, which reads any storage and costs rows times depth.
std::vector<LeafSums> route_by_partition(const Shape& shape, const TrainingData& data,
                                         const Gradients& gradients, RowLeaves* leaves);

// Under a log or logit link, a leaf with almost no hessian gets a Newton step far past its optimum, and
// training can diverge from there. Sampling makes such leaves a matter of luck, so their steps are bounded.
void limit_steps(lgb::Tree* tree, const lgb::Config& config);

}  // namespace adagbdt
