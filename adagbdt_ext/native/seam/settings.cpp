#include "seam/settings.h"

#include <LightGBM/network.h>

#include "engine/merits.h"
#include "support/random.h"

namespace adagbdt {
namespace {

TreeSettings tree_settings(const lgb::Config& config, const TrainingData& data) {
  TreeSettings tree;
  tree.leaves = config.num_leaves;
  tree.max_depth = config.max_depth;
  tree.min_rows = config.min_data_in_leaf;
  tree.min_hessian = config.min_sum_hessian_in_leaf;
  tree.min_gain = config.min_gain_to_split;
  tree.l1 = config.lambda_l1;
  tree.l2 = config.lambda_l2;
  tree.max_step = config.max_delta_step;
  tree.smoothing = config.path_smooth;
  tree.categories = {config.max_cat_to_onehot, config.max_cat_threshold, config.min_data_per_group,
                     config.cat_smooth, config.cat_l2};
  tree.monotone_penalty = config.monotone_penalty;
  tree.node_fraction = config.feature_fraction_bynode;
  tree.random_thresholds = config.extra_trees;
  const auto& directions = config.monotone_constraints;
  const bool monotone = std::any_of(directions.begin(), directions.end(), [](int way) { return way != 0; });
  for (int feature = 0; feature < data.features(); ++feature) {
    if (!config.feature_contri.empty())
      tree.gain_factors.push_back(config.feature_contri[data.column(feature)]);
    if (monotone) tree.monotone.push_back(directions[data.column(feature)]);
  }
  for (const std::vector<int>& columns : config.interaction_constraints_vector) {
    std::vector<int>& set = tree.interactions.emplace_back();
    for (const int column : columns) {
      if (const int feature = data.feature_at(column); feature >= 0) set.push_back(feature);
    }
    std::sort(set.begin(), set.end());
  }
  return tree;
}

Link link_of(const lgb::Config& config) {
  const std::string& name = config.objective;
  if (name == "binary" || name == "multiclassova") return {Link::kLogit, config.sigmoid};
  if (name == "multiclass") return {Link::kLogit, 1, config.num_class / (config.num_class - 1.0)};
  if (name == "cross_entropy" || name == "cross_entropy_lambda") return {Link::kSoftLogit};
  if (name == "poisson") return {Link::kLog, 1, std::exp(config.poisson_max_delta_step), 1};
  if (name == "gamma") return {Link::kLog, 1, 1, 2};
  if (name == "tweedie") return {Link::kLog, 1, 1, config.tweedie_variance_power};
  return {};
}

bool histograms_fit_the_pool(const lgb::Config& config, const TrainingData& data) {
  const double bytes = data.total_bins() * sizeof(Pair) * Schedule::most_expansions(config.num_leaves);
  return config.histogram_pool_size <= 0 || bytes <= config.histogram_pool_size * (1 << 20);
}

}  // namespace

const char* option_needing_all_rows(const lgb::Config& config) {
  if (config.linear_tree) return "linear_tree";  // leaf models are fitted to the rows that grew the tree
  if (!config.forcedsplits_filename.empty()) return "forcedsplits_filename";  // a sample can void a split
  if (!config.cegb_penalty_feature_lazy.empty()) return "cegb_penalty_feature_lazy";  // charged row by row
  if (config.cegb_penalty_split > 0) return "cegb_penalty_split";                     // likewise
  if (config.num_leaves > RowLeaves::kMostLeaves) return "num_leaves above 65536";
  if (config.num_leaves == RowLeaves::kMostLeaves && config.bagging_freq > 0)
    return "num_leaves of 65536 with bagging";
  return nullptr;
}

Settings settings_of(const lgb::Config& config, const TrainingData& data) {
  Settings settings;
  settings.tree = tree_settings(config, data);
  for (int feature = 0; feature < data.features(); ++feature) {
    settings.features.push_back(data.describe(feature));
    settings.columns.push_back(data.column(feature));
  }
  settings.total_columns = data.dataset().num_total_features();
  settings.learning_rate = config.learning_rate;
  settings.link = link_of(config);
  if (config.use_quantized_grad)
    settings.quantisation = {config.num_grad_quant_bins, config.stochastic_rounding,
                             config.quant_train_renew_leaf};
  settings.row_seed = derive_key(config.bagging_seed, lgb::Network::rank());
  settings.feature_seed = config.feature_fraction_seed;
  settings.feature_fraction = config.feature_fraction;
  settings.node_seed = derive_key(config.feature_fraction_seed, config.extra_trees ? config.extra_seed : 0);
  settings.needs_all_rows = option_needing_all_rows(config);
  settings.basic_monotone =
      settings.tree.monotone.empty() || (config.monotone_constraints_method != "intermediate" &&
                                         config.monotone_constraints_method != "advanced");
  settings.own_grower = !settings.needs_all_rows && settings.basic_monotone &&
                        config.tree_learner == "serial" && config.cegb_penalty_feature_coupled.empty() &&
                        histograms_fit_the_pool(config, data);
  settings.log_candidates = log_candidates_of(settings.tree, settings.features);
  return settings;
}

}  // namespace adagbdt
