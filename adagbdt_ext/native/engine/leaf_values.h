// What the sums over all rows say about a shape that was chosen on a sample.
#pragma once

#include <optional>

#include "growth/row_leaves.h"
#include "growth/steps.h"

namespace adagbdt {

PerNode<LeafSums> node_sums(const Shape& shape, std::vector<LeafSums> leaves);

struct Valuation {
  PerNode<Position> nodes;
  std::vector<double> gains;  // by split
};

// LightGBM's value of each node and gain of each split. The monotone constraints, if any, hold by its basic
// method.
Valuation evaluate(const Shape& shape, const PerNode<LeafSums>& sums, const TreeSettings& settings,
                   const std::vector<Feature>& features);

struct Pruned {
  Shape shape;
  std::vector<int> survivors;  // by old leaf: the new leaf, or RowLeaves::kDropped
};

// Removes each split with a side that misses the leaf minimums; the other side takes its place. As in
// LightGBM, a side counts as many of its parent's rows as its share of the hessian. A split that misses the
// least gain becomes a leaf. Returns nothing if all splits stand.
std::optional<Pruned> prune(const Shape& shape, const PerNode<LeafSums>& sums,
                            const std::vector<double>& gains, const TreeSettings& settings);

}  // namespace adagbdt
