#include "seam/stock_grower.h"

#include "seam/cluster.h"

namespace adagbdt {
namespace {

std::unique_ptr<lgb::Config> learner_config(const lgb::Config& config) {
  auto copy = std::make_unique<lgb::Config>(config);
  copy->feature_fraction = 1;
  // Row-wise sums depend on the thread count.
  copy->force_col_wise |= config.deterministic && !config.force_row_wise;
  return copy;
}

}  // namespace

StockGrower::StockGrower(const Host& host, const TrainingData& data)
    : host_(host), data_(data), config_(learner_config(host.config())) {
  learner_.reset(
      lgb::TreeLearner::CreateTreeLearner(config_->tree_learner, config_->device_type, config_.get(), false));
  learner_->Init(&data.dataset(), false);
  mend_quantised_bagging(learner_.get());
  learner_->SetForcedSplit(&host.forced_splits());
}

void StockGrower::reconfigure(const lgb::Config& config) {
  auto fresh = learner_config(config);
  learner_->ResetConfig(fresh.get());  // it compares with the old one
  config_ = std::move(fresh);
}

std::unique_ptr<lgb::Tree> StockGrower::grow(const RowSample& sample, double share,
                                             const std::vector<int>& features, bool first_tree) {
  const lgb::Config& user = host_.config();
  const auto in_sampled_rows = [&](int rows) { return static_cast<int>(std::ceil(rows * share)); };
  config_->min_data_in_leaf = std::max(in_sampled_rows(user.min_data_in_leaf), user.path_smooth > 0 ? 2 : 0);
  config_->min_data_per_group = in_sampled_rows(user.min_data_per_group);
  config_->path_smooth = user.path_smooth * share;
  // LightGBM guesses counts from hessians, and aborts if rounding makes an empty side look like one row.
  constexpr double kRounding = 1e-10;
  const double dust = sample.exact() ? 0 : kRounding * summed_over_workers(sample.hessian_mass());
  config_->min_sum_hessian_in_leaf = std::max(user.min_sum_hessian_in_leaf, dust);
  refresh_local_minimum(learner_.get(), *config_);

  restrict_features(learner_.get(), data_.dataset(), data_.columns(features));

  // The quantiser was told at Init that hessians vary, and the histograms must agree with it.
  // LightGBM calls MAPE's hessian constant even where it is the row's weight.
  const bool constant = host_.constant_hessian() && !data_.dataset().metadata().weights();
  learner_->ResetIsConstantHessian(sample.complete() && constant && !user.use_quantized_grad);
  if (sample.complete()) {
    learner_->SetBaggingData(nullptr, nullptr, 0);
    return std::unique_ptr<lgb::Tree>(
        learner_->Train(sample.gradients().g, sample.gradients().h, first_tree));
  }
  int* rows = rows_.reserve(sample.size());
  float *g = gradients_.reserve(data_.rows()), *h = hessians_.reserve(data_.rows());
  sample.for_each_block(OMP_NUM_THREADS(), [&](Block block, const DrawnBlock& drawn, int place) {
    if (user.use_quantized_grad) {  // the quantiser reads every row
      std::fill_n(g + block.begin, block.size, 0.f);
      std::fill_n(h + block.begin, block.size, 0.f);
    }
    for (int i = 0; i < drawn.size; ++i) {
      const int row = rows[place + i] = block.begin + drawn.offset[i];
      g[row] = drawn.gradient[i];
      h[row] = drawn.hessian[i];
    }
  });
  learner_->SetBaggingData(nullptr, rows, sample.size());
  return std::unique_ptr<lgb::Tree>(learner_->Train(g, h, first_tree));
}

}  // namespace adagbdt
