// One Dataset, with LightGBM's own grower and partition behind it.
#pragma once

#include "engine/request.h"
#include "seam/stock_grower.h"

namespace adagbdt {

class StockBackend final : public Backend {
 public:
  explicit StockBackend(const Host& host) : host_(host), data_(host.data()) {}

  const BinTable* table() override { return data_.table(); }
  GrownTree grow(const RowSample& sample, double share, const std::vector<int>& features) override;
  // Reads any storage, and costs rows times depth.
  std::vector<LeafSums> route(const Shape& shape, const Gradients& gradients, RowLeaves* leaves) override;

  const TrainingData& data() const { return data_; }
  std::unique_ptr<lgb::Tree> take_grown() { return std::move(grown_); }
  // Created on first use: its buffers are as large as the data.
  StockGrower& stock();
  void reconfigure(const lgb::Config& config);
  void force_splits(const lgb::Json* splits) {
    if (stock_) stock_->learner().SetForcedSplit(splits);
  }

 private:
  const Host& host_;
  TrainingData data_;
  std::optional<StockGrower> stock_;
  std::unique_ptr<lgb::Tree> grown_;
};

}  // namespace adagbdt
