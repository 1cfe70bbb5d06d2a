#include "seam/backend.h"

#include "seam/trees.h"
#include "treelearner/data_partition.hpp"

namespace adagbdt {

void StockBackend::reconfigure(const lgb::Config& config) {
  // LightGBM does not resize its quantiser on a change, so that learner starts afresh.
  if (config.use_quantized_grad != host_.config().use_quantized_grad ||
      (config.use_quantized_grad && config.num_leaves != host_.config().num_leaves))
    stock_.reset();
  if (stock_) stock_->reconfigure(config);
}

StockGrower& StockBackend::stock() {
  if (!stock_) stock_.emplace(host_, data_);
  return *stock_;
}

GrownTree StockBackend::grow(const RowSample& sample, double share, const std::vector<int>& features) {
  grown_ = stock().grow(sample, share, features, host_.in_first_round());
  return {shape_of(*grown_, data_), leaf_values(*grown_)};
}

std::vector<LeafSums> StockBackend::route(const Shape& shape, const Gradients& gradients, RowLeaves* leaves) {
  lgb::DataPartition partition(data_.rows(), shape.leaves());
  partition.Init();
  for (int i = 0; i < shape.size(); ++i) {
    const Split& split = shape[i].split;
    const std::vector<uint32_t> threshold =
        split.categories.empty() ? std::vector<uint32_t>(1, split.threshold) : bitset_of(split.categories);
    partition.Split(shape[i].leaf, &data_.dataset(), data_.inner(split.feature), threshold.data(),
                    threshold.size(), split.default_left, i + 1);
  }
  const auto members = [&](int leaf) {
    int count = 0;
    const int* rows = partition.GetIndexOnLeaf(leaf, &count);
    return std::pair{rows, rows + count};
  };
  return leaves->assign(shape.leaves(), members, gradients, OMP_NUM_THREADS());
}

}  // namespace adagbdt
