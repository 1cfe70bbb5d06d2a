#include "engine/leaf_values.h"

#include <tuple>

namespace adagbdt {

PerNode<LeafSums> node_sums(const Shape& shape, std::vector<LeafSums> leaves) {
  PerNode<LeafSums> sums(shape);
  sums.leaves = std::move(leaves);
  for (int i = shape.size() - 1; i >= 0; --i) (sums[i] = sums[shape[i].left]) += sums[shape[i].right];
  return sums;
}

Valuation evaluate(const Shape& shape, const PerNode<LeafSums>& sums, const TreeSettings& settings,
                   const std::vector<Feature>& features) {
  const auto sums_at = [&](int node) { return Sums{sums[node].gradient, sums[node].hessian}; };
  Valuation result{PerNode<Position>(shape), std::vector<double>(shape.size())};
  PerNode<Position>& nodes = result.nodes;
  nodes[shape.root()] = Steps::root(settings, sums_at(shape.root()));
  for (int i = 0; i < shape.size(); ++i) {
    const auto& [split, leaf, left, right] = shape[i];
    const Steps steps(settings, sums_at(i), sums[i].rows, nodes[i], features[split.feature], split.feature);
    std::tie(nodes[left], nodes[right]) = steps.children(sums_at(left), sums_at(right));
    result.gains[i] = steps.gain(sums_at(left), nodes[left].value, sums_at(right), nodes[right].value);
  }
  return result;
}

std::optional<Pruned> prune(const Shape& shape, const PerNode<LeafSums>& sums,
                            const std::vector<double>& gains, const TreeSettings& settings) {
  Pruned pruned;
  PerNode<char> merged(shape);  // below a split that gains too little
  PerNode<int> home(shape);     // the new leaf that holds the node's rows
  for (int i = 0; i < shape.size(); ++i) {
    const auto& [split, leaf, left, right] = shape[i];
    const auto too_small = [&](int side) {
      if (sums[side].rows == 0 || sums[side].hessian < settings.min_hessian) return true;
      // Where hessians vary, this count is only LightGBM's estimate. The search applied it without bias, so a
      // miss that is small beside the estimate's own error is not worth the loss of the split.
      constexpr double kLeeway = 0.2;
      const double counted = sums[side].hessian / sums[i].hessian * sums[i].rows;
      const double error = std::min<double>(settings.min_rows, std::abs(counted - sums[side].rows));
      return counted + kLeeway * error < settings.min_rows - 0.5;
    };
    home[left] = home[right] = RowLeaves::kDropped;
    if (home[i] == RowLeaves::kDropped) continue;
    merged[left] = merged[right] = merged[i] || (settings.min_gain > 0 && gains[i] < settings.min_gain);
    if (merged[left] || too_small(left) || too_small(right)) {
      const bool left_stays = too_small(right) && (!too_small(left) || sums[left].rows > sums[right].rows);
      home[left_stays ? left : right] = home[i];
    } else {
      home[left] = home[i];
      home[right] = pruned.shape.add(home[i], split);
    }
  }
  if (pruned.shape.size() == shape.size()) return std::nullopt;
  pruned.survivors = std::move(home.leaves);
  return pruned;
}

}  // namespace adagbdt
