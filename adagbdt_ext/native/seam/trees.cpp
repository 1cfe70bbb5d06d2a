#include "seam/trees.h"

#include <cfloat>

namespace adagbdt {

Shape shape_of(const lgb::Tree& tree, const TrainingData& data) {
  Shape shape;
  for (int i = 0; i < tree.num_leaves() - 1; ++i) {
    int leftmost = i;  // a split leaf keeps its number on the left
    while (leftmost >= 0) leftmost = tree.left_child(leftmost);
    Split split = split_of(tree, i);
    split.feature = data.feature_at(tree.split_feature(i));
    shape.add(~leftmost, std::move(split));
  }
  return shape;
}

std::vector<double> leaf_values(const lgb::Tree& tree) {
  std::vector<double> values(tree.num_leaves());
  for (int leaf = 0; leaf < tree.num_leaves(); ++leaf) values[leaf] = tree.LeafOutput(leaf);
  return values;
}

std::unique_ptr<lgb::Tree> make_tree(const ValuedTree& valued, const TrainingData& data) {
  const auto& [shape, values, sums, gains, outlook, as_grown] = valued;
  auto tree = std::make_unique<lgb::Tree>(std::max(2, shape.leaves()), false, false);
  tree->SetLeafOutput(0, values[shape.root()]);
  for (int i = 0; i < shape.size(); ++i) {
    const auto& [split, leaf, left, right] = shape[i];
    const lgb::BinMapper& mapper = data.mapper(split.feature);
    const int inner = data.inner(split.feature), column = data.column(split.feature);
    const LeafSums &l = sums[left], &r = sums[right];
    // feature_importance() counts only the splits whose gain is above zero.
    const auto gain = static_cast<float>(std::clamp<double>(gains[i], FLT_MIN, FLT_MAX));
    if (split.categories.empty()) {
      tree->Split(leaf, inner, column, split.threshold, mapper.BinToValue(split.threshold), values[left],
                  values[right], l.rows, r.rows, l.hessian, r.hessian, gain, mapper.missing_type(),
                  split.default_left);
      continue;
    }
    std::vector<int> categories;
    for (const uint32_t bin : split.categories)
      categories.push_back(static_cast<int>(mapper.BinToValue(bin)));
    const std::vector<uint32_t> bins = bitset_of(split.categories), labels = bitset_of(categories);
    tree->SplitCategorical(leaf, inner, column, bins.data(), bins.size(), labels.data(), labels.size(),
                           values[left], values[right], l.rows, r.rows, l.hessian, r.hessian, gain,
                           mapper.missing_type());
  }
  return tree;
}

}  // namespace adagbdt
