#include "seam/trees.h"

#include <cfloat>
#include <set>

#include "treelearner/data_partition.hpp"

namespace adagbdt {
namespace {

template <typename T>
std::vector<uint32_t> bitset_of(const std::vector<T>& members) {
  return lgb::Common::ConstructBitset(members.data(), static_cast<int>(members.size()));
}

}  // namespace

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

std::unique_ptr<lgb::Tree> make_tree(const Shape& shape, const PerNode<LeafSums>& sums,
                                     const PerNode<double>& values, const std::vector<double>& gains,
                                     const TrainingData& data) {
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

std::vector<LeafSums> route_by_partition(const Shape& shape, const TrainingData& data,
                                         const Gradients& gradients, RowLeaves* leaves) {
  lgb::DataPartition partition(data.rows(), shape.leaves());
  partition.Init();
  for (int i = 0; i < shape.size(); ++i) {
    const Split& split = shape[i].split;
    const std::vector<uint32_t> threshold =
        split.categories.empty() ? std::vector<uint32_t>(1, split.threshold) : bitset_of(split.categories);
    partition.Split(shape[i].leaf, &data.dataset(), data.inner(split.feature), threshold.data(),
                    threshold.size(), split.default_left, i + 1);
  }
  const auto members = [&](int leaf) {
    int count = 0;
    const int* rows = partition.GetIndexOnLeaf(leaf, &count);
    return std::pair{rows, rows + count};
  };
  return leaves->assign(shape.leaves(), members, gradients, OMP_NUM_THREADS());
}

void limit_steps(lgb::Tree* tree, const lgb::Config& config) {
  constexpr double kLargestStep = 3;  // a factor of 20 in the odds or the mean
  static const std::set<std::string> kLinked{"multiclass", "cross_entropy", "cross_entropy_lambda",
                                             "poisson",    "gamma",         "tweedie"};
  const bool logistic = config.objective == "binary" || config.objective == "multiclassova";
  if (!logistic && !kLinked.count(config.objective)) return;
  const double largest = kLargestStep / (logistic ? config.sigmoid : 1) / config.learning_rate;
  for (int leaf = 0; leaf < tree->num_leaves(); ++leaf)
    tree->SetLeafOutput(leaf, std::clamp(tree->LeafOutput(leaf), -largest, largest));
}

}  // namespace adagbdt
