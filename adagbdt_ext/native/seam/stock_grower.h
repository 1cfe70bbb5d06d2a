// LightGBM's own tree learner, run on our sample of rows and features.
#pragma once

#include "sampling/row_sample.h"
#include "seam/training_data.h"

namespace adagbdt {

class StockGrower {
 public:
  StockGrower(const Host& host, const TrainingData& data);

  void reconfigure(const lgb::Config& config);
  std::unique_ptr<lgb::Tree> grow(const RowSample& sample, double share, const std::vector<int>& features,
                                  bool first_tree);
  lgb::TreeLearner& learner() const { return *learner_; }

 private:
  const Host& host_;
  const TrainingData& data_;
  std::unique_ptr<lgb::Config> config_;  // the user's, with row minimums in sampled rows
  std::unique_ptr<lgb::TreeLearner> learner_;
  Buffer<int> rows_;
  Buffer<float> gradients_, hessians_;
};

}  // namespace adagbdt
