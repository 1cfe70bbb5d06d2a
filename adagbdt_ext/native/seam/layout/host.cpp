// Compiled with -fno-access-control.
#include "seam/layout/host.h"

#include <stdexcept>

#include "boosting/gbdt.h"
#include "treelearner/parallel_tree_learner.h"

namespace adagbdt {
namespace {

// How the C API's Booster class begins.
struct BoosterPrefix {
  const lgb::Dataset* train_data;
  lgb::Boosting* boosting;
  void* single_row_predictors[4];
  lgb::Config config;
};

// LightGBM sums a bagged root's integer gradients over the first n rows, not over the n in the bag.
// Nothing else reads the rows outside the bag, so those among the first n stand in for the bag's later rows.
struct BaggedDiscretizer final : lgb::GradientDiscretizer {
  BaggedDiscretizer(lgb::GradientDiscretizer&& stock, const lgb::DataPartition& rows)
      : lgb::GradientDiscretizer(std::move(stock)), partition(rows) {}

  void DiscretizeGradients(int rows, const float* g, const float* h) override {
    lgb::GradientDiscretizer::DiscretizeGradients(rows, g, h);
    const int* bag = partition.used_data_indices_;  // ascending
    if (!bag) return;
    const int size = partition.used_data_count_;
    int8_t* pairs = discretized_gradients_and_hessians_vector_.data();
    for (int row = 0, next = 0, last = size; row < size; ++row) {
      if (bag[next] == row) {
        ++next;
      } else {
        std::copy_n(pairs + size_t{2} * bag[--last], 2, pairs + size_t{2} * row);
      }
    }
  }

  const lgb::DataPartition& partition;
};

}  // namespace

Host::Host(void* booster_handle) {
  auto* booster = static_cast<BoosterPrefix*>(booster_handle);
  gbdt_ = booster ? dynamic_cast<lgb::GBDT*>(booster->boosting) : nullptr;
  if (!gbdt_) throw std::runtime_error("adagbdt: this is not a live LightGBM booster");
  api_data_ = &booster->train_data;
  api_config_ = &booster->config;
}

void Host::undo_partial_round() const {
  auto& trees = gbdt_->models_;
  for (int class_index = trees.size() % trees_per_iteration(); class_index-- > 0; trees.pop_back()) {
    trees.back()->Shrinkage(-1);
    gbdt_->train_score_updater_->AddScore(trees.back().get(), class_index);
    for (const auto& scores : gbdt_->valid_score_updater_) scores->AddScore(trees.back().get(), class_index);
  }
  if (!trees.empty() || gbdt_->train_score_updater_->has_init_score()) return;
  // The initial score may not be finite, so it cannot be subtracted.
  const auto restart = [](lgb::ScoreUpdater& scores) {
    const double* start = scores.has_init_score() ? scores.data_->metadata().init_score() : nullptr;
    for (size_t i = 0; i < scores.score_.size(); ++i) scores.score_[i] = start ? start[i] : 0;
  };
  restart(*gbdt_->train_score_updater_);
  for (const auto& scores : gbdt_->valid_score_updater_) restart(*scores);
}

void Host::replace_bagging(std::unique_ptr<lgb::SampleStrategy> strategy) const {
  gbdt_->data_sample_strategy_ = std::move(strategy);
}

const double* Host::scores(int class_index) const {
  return gbdt_->train_score_updater_->score() + static_cast<size_t>(class_index) * gbdt_->num_data_;
}

std::array<lgb::Config*, 2> Host::configs() const { return {api_config_, gbdt_->config_.get()}; }

void Host::repoint(const lgb::Dataset& data) const {
  *api_data_ = gbdt_->train_data_ = &data;
  gbdt_->train_score_updater_->data_ = gbdt_->data_sample_strategy_->train_data_ = &data;
}

const lgb::Config& Host::config() const { return *gbdt_->config_; }
const lgb::Dataset& Host::data() const { return *gbdt_->train_data_; }
const lgb::Json& Host::forced_splits() const { return gbdt_->forced_splits_json_; }
const std::vector<std::unique_ptr<lgb::Tree>>& Host::trees() const { return gbdt_->models_; }
int Host::trees_per_iteration() const { return gbdt_->num_tree_per_iteration_; }
bool Host::constant_hessian() const { return gbdt_->is_constant_hessian_; }
const lgb::ObjectiveFunction*& Host::objective() const { return gbdt_->objective_function_; }
std::unique_ptr<lgb::TreeLearner>& Host::learner() const { return gbdt_->tree_learner_; }

Split split_of(const lgb::Tree& tree, int index) {
  Split split;
  split.gain = tree.split_gain(index);
  split.default_left = lgb::Tree::GetDecisionType(tree.decision_type_[index], kDefaultLeftMask);
  const int threshold = tree.threshold_in_bin(index);
  if (tree.IsNumericalSplit(index)) {
    split.threshold = threshold;
    return split;
  }
  const int first = tree.cat_boundaries_inner_[threshold],
            words = tree.cat_boundaries_inner_[threshold + 1] - first;
  for (int bin = 0; bin < 32 * words; ++bin) {
    if (lgb::Common::FindInBitset(&tree.cat_threshold_inner_[first], words, bin))
      split.categories.push_back(bin);
  }
  return split;
}

void restrict_features(lgb::TreeLearner* learner, const lgb::Dataset& data, const std::vector<int>& columns) {
  lgb::ColSampler& sampler = static_cast<lgb::SerialTreeLearner*>(learner)->col_sampler_;
  // LightGBM would copy the chosen columns of every row for each tree, which costs more than it saves.
  // With no groups listed it keeps the whole matrix, and still skips the other features' scans.
  auto& rows = static_cast<lgb::SerialTreeLearner*>(learner)->share_state_->multi_val_bin_wrapper_;
  if (rows && rows->multi_val_bin_ && !rows->feature_groups_contained_.empty()) {
    rows = std::make_unique<lgb::MultiValBinWrapper>(rows->multi_val_bin_.release(), rows->num_data_,
                                                     std::vector<int>{}, rows->num_grad_quant_bins_);
  }
  sampler.valid_feature_indices_ = columns;  // what feature_fraction_bynode draws from
  std::fill(sampler.is_feature_used_.begin(), sampler.is_feature_used_.end(), 0);
  for (const int column : columns) sampler.is_feature_used_[data.InnerFeatureIndex(column)] = 1;
}

void mend_quantised_bagging(lgb::TreeLearner* learner) {
  auto* serial = static_cast<lgb::SerialTreeLearner*>(learner);
  auto& slot = serial->gradient_discretizer_;
  if (slot) slot = std::make_unique<BaggedDiscretizer>(std::move(*slot), *serial->data_partition_);
}

void refresh_local_minimum(lgb::TreeLearner* learner, const lgb::Config& config) {
  if (config.tree_learner != "voting") return;
  auto* voting = static_cast<lgb::VotingParallelTreeLearner<lgb::SerialTreeLearner>*>(learner);
  voting->local_config_.min_data_in_leaf = config.min_data_in_leaf / voting->num_machines_;
  voting->local_config_.min_sum_hessian_in_leaf = config.min_sum_hessian_in_leaf / voting->num_machines_;
}

}  // namespace adagbdt
