// The tree learner that takes the stock one's place, and hands each tree to the engine.
#pragma once

#include "engine/engine.h"
#include "seam/backend.h"
#include "seam/bagging.h"
#include "seam/scoring.h"

namespace adagbdt {

class Learner final : public lgb::TreeLearner {
 public:
  Learner(Host host, const Options& options);

  void set_options(const Options& options);
  void set_leverage(const double* by_column);
  const TrainingData& data() const { return backend_->data(); }
  const History& history();

  lgb::Tree* Train(const float* gradients, const float* hessians, bool first_tree) override;
  void RenewTreeOutput(lgb::Tree* tree, const lgb::ObjectiveFunction* objective,
                       std::function<double(const lgb::label_t*, int)> residual, int rows, const int* bag,
                       int bag_size, const double* score) const override;
  void AddPredictionToScore(const lgb::Tree* tree, double* score) const override;

  void Init(const lgb::Dataset*, bool) override { adopt_data(); }
  void ResetTrainingData(const lgb::Dataset*, bool) override { adopt_data(); }
  // LightGBM's word that the objective changed.
  void ResetIsConstantHessian(bool) override { scoring_.adopt_objective(); }
  void ResetConfig(const lgb::Config* config) override;
  void SetForcedSplit(const lgb::Json* splits) override { backend_->force_splits(splits); }
  void SetBaggingData(const lgb::Dataset*, const int*, int) override {}  // Bagger never calls it

  // Refitting changes no split and uses every row, so it is LightGBM's alone.
  void InitLinear(const lgb::Dataset* data, int leaves) override { for_refit().InitLinear(data, leaves); }
  lgb::Tree* FitByExistingTree(const lgb::Tree* tree, const float* g, const float* h) const override {
    return for_refit().FitByExistingTree(tree, g, h);
  }
  lgb::Tree* FitByExistingTree(const lgb::Tree* tree, const std::vector<int>& leaves, const float* g,
                               const float* h) const override {
    return for_refit().FitByExistingTree(tree, leaves, g, h);
  }

 private:
  // Who knows the leaves of the last tree's rows.
  enum class Rows { kEngine, kStock, kStockForItsBag };

  void adopt_data();
  std::unique_ptr<lgb::Tree> next_tree(const float* gradients, const float* hessians);
  double accuracy() const;
  lgb::TreeLearner& for_refit() const;
  const uint64_t* bag_bits() const { return bagger_->bag() ? bagger_->bag()->bits() : nullptr; }

  Host host_;
  Options options_;
  Settings settings_;
  std::unique_ptr<StockBackend> backend_;
  const Bagger* bagger_;  // the booster owns it
  Scoring scoring_{host_};
  double total_rows_ = 0;  // over all workers
  mutable Engine engine_;  // LightGBM's const calls add their time to the history
  mutable Rows rows_ = Rows::kStock;
};

}  // namespace adagbdt
