// The tree learner that takes the stock one's place: it decides each tree's rows and features.
#pragma once

#include "sampling/history.h"
#include "seam/scoring.h"
#include "seam/tree_builder.h"

namespace adagbdt {

class Learner final : public lgb::TreeLearner {
 public:
  Learner(Host host, const Options& options);

  void set_options(const Options& options);
  void set_leverage(const double* by_column);
  const TrainingData& data() const { return builder_->data(); }
  const History& history();

  lgb::Tree* Train(const float* gradients, const float* hessians, bool first_tree) override;
  void RenewTreeOutput(lgb::Tree* tree, const lgb::ObjectiveFunction* objective,
                       std::function<double(const lgb::label_t*, int)> residual, int rows, const int* bag,
                       int bag_size, const double* score) const override;
  void AddPredictionToScore(const lgb::Tree* tree, double* score) const override;

  void Init(const lgb::Dataset* data, bool constant_hessian) override;
  void ResetTrainingData(const lgb::Dataset* data, bool constant_hessian) override {
    Init(data, constant_hessian);
  }
  void ResetIsConstantHessian(bool) override {
    scoring_.adopt_objective();
  }  // LightGBM's word that the objective changed
  void ResetConfig(const lgb::Config* config) override { builder_->reconfigure(*config); }
  void SetForcedSplit(const lgb::Json* splits) override { builder_->force_splits(splits); }
  void SetBaggingData(const lgb::Dataset*, const int*, int) override;

  // Refitting changes no split and uses every row, so it is LightGBM's alone.
  void InitLinear(const lgb::Dataset* data, int leaves) override {
    builder_->learner_for_refit().InitLinear(data, leaves);
  }
  lgb::Tree* FitByExistingTree(const lgb::Tree* tree, const float* g, const float* h) const override {
    return builder_->learner_for_refit().FitByExistingTree(tree, g, h);
  }
  lgb::Tree* FitByExistingTree(const lgb::Tree* tree, const std::vector<int>& leaves, const float* g,
                               const float* h) const override {
    return builder_->learner_for_refit().FitByExistingTree(tree, leaves, g, h);
  }

 private:
  std::unique_ptr<lgb::Tree> next_tree(const float* gradients, const float* hessians, bool first_tree);
  double accuracy() const;
  std::vector<int> choose_features(int tree);
  Demand demand(double bound, const Outlook* outlook, int iteration) const;

  Host host_;
  Options options_;
  std::unique_ptr<TreeBuilder> builder_;
  Scoring scoring_{host_};
  RowSample sample_;
  History history_;
  std::vector<double> leverage_, importance_;  // by feature
  int trees_in_importance_ = 0;
};

}  // namespace adagbdt
