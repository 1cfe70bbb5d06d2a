#include "engine/monotone.h"

#include <algorithm>
#include <climits>
#include <map>

namespace adagbdt {
namespace {

struct Interval {
  int low = 0, high = INT_MAX;
  bool missing = true;
};

// The bins that reach a node, for the numeric features split above it. Categories are left unbounded,
// which can only add constraints.
using Box = std::map<int, Interval>;

bool meet(const Box& a, const Box& b, int ignored_feature) {
  return std::all_of(a.begin(), a.end(), [&](const auto& entry) {
    const auto other = b.find(entry.first);
    if (entry.first == ignored_feature || other == b.end()) return true;
    const Interval &x = entry.second, &y = other->second;
    return (x.missing && y.missing) || (x.low <= y.high && y.low <= x.high);
  });
}

PerNode<Box> boxes_of(const Shape& shape, const std::vector<Feature>& features) {
  PerNode<Box> boxes(shape);
  for (int i = 0; i < shape.size(); ++i) {
    const auto& [split, leaf, left, right] = shape[i];
    boxes[left] = boxes[right] = boxes[i];
    if (!split.categories.empty()) continue;
    Interval &below = boxes[left][split.feature], &above = boxes[right][split.feature];
    below.high = std::min(below.high, split.threshold);
    above.low = std::max(above.low, split.threshold + 1);
    below.missing &= features[split.feature].missing_bin >= 0 && split.default_left;
    above.missing &= features[split.feature].missing_bin >= 0 && !split.default_left;
  }
  return boxes;
}

// Pairs of leaves (lower, higher) between which a row can move by changing one constrained feature.
std::vector<std::pair<int, int>> ordered_pairs(const Shape& shape, const std::vector<int>& direction,
                                               const std::vector<Feature>& features) {
  const PerNode<Box> boxes = boxes_of(shape, features);
  std::vector<std::pair<int, int>> pairs, pending;
  for (int i = 0; i < shape.size(); ++i) {
    const auto& [split, leaf, left, right] = shape[i];
    if (direction[split.feature] == 0 || !split.categories.empty()) continue;
    pending.push_back(direction[split.feature] > 0 ? std::pair{left, right} : std::pair{right, left});
    while (!pending.empty()) {
      const auto [low, high] = pending.back();
      pending.pop_back();
      if (!meet(boxes[low], boxes[high], split.feature)) continue;
      if (low >= 0) {
        pending.insert(pending.end(), {{shape[low].left, high}, {shape[low].right, high}});
      } else if (high >= 0) {
        pending.insert(pending.end(), {{low, shape[high].left}, {low, shape[high].right}});
      } else {
        pairs.emplace_back(~low, ~high);
      }
    }
  }
  return pairs;
}

}  // namespace

void enforce_monotone(const Shape& shape, const std::vector<int>& direction,
                      const std::vector<Feature>& features, const std::vector<double>& weights,
                      std::vector<double>* values) {
  const std::vector<std::pair<int, int>> pairs = ordered_pairs(shape, direction, features);
  // Pooling violators by weight approaches the closest monotone values, but only in the limit.
  constexpr int kPoolingRounds = 32;
  std::vector<double>& value = *values;
  for (int round = 0; round < kPoolingRounds; ++round) {
    for (const auto& [low, high] : pairs) {
      if (value[low] <= value[high]) continue;
      const double total = weights[low] + weights[high];
      const double share = total > 0 ? std::clamp(weights[high] / total, 0.0, 1.0) : 0.5;
      value[low] = value[high] = value[low] + share * (value[high] - value[low]);
    }
  }
  // The least monotone values above these and the greatest below them are exact, and so is their mean.
  std::vector<double> upper = value, lower = value;
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [low, high] : pairs) {
      changed |= upper[high] < upper[low] || lower[low] > lower[high];
      upper[high] = std::max(upper[high], upper[low]);
      lower[low] = std::min(lower[low], lower[high]);
    }
  }
  for (size_t leaf = 0; leaf < value.size(); ++leaf) value[leaf] = (upper[leaf] + lower[leaf]) / 2;
}

}  // namespace adagbdt
