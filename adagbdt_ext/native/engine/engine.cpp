#include "engine/engine.h"

#include "support/random.h"

namespace adagbdt {
namespace {

// `outlook` is null for a class's first tree.
double share_to_waste(const Request& request, const History& history, const Outlook* outlook) {
  if (!outlook) return 0;
  const double progress = (request.tree / request.classes + 1) * request.settings.learning_rate;
  return tolerated_share(request.options, *outlook, progress, request.classes,
                         history.mean_loss(request.classes));
}

Demand demand_for(const Request& request, const History& history, double bound, const Outlook* outlook) {
  const Settings& settings = request.settings;
  Demand demand{request.bag_rows, settings.needs_all_rows ? request.bag_rows : bound};
  if (outlook) demand.leaf_value = typical_value(*outlook);
  if (request.options.size_rule != SizeRule::kGain) return demand;
  constexpr double kWorthSampling = 0.8;  // beyond this share, copying the sample costs what it saves
  demand.all_rows_above = kWorthSampling;
  if (!outlook) return demand;
  demand.most_variance =
      tolerated_variance(request.options, *outlook, share_to_waste(request, history, outlook),
                         settings.tree.leaves, settings.log_candidates);
  return demand;
}

// The share of the bag beyond which a sample costs more than all rows do, with their copies merged.
double share_worth_merging(const Request& request, const Record* last, TreeBuilder* builder) {
  constexpr double kMerging = 0.2;  // takes about as long as growing on this share
  // Copies are not even looked for while samples are smaller.
  if (request.options.size_rule != SizeRule::kGain || !last || last->rows < kMerging * request.bag_rows)
    return 1;
  const DistinctRows* distinct = builder->distinct_rows(request);
  return distinct ? kMerging + distinct->table.rows / request.bag_rows : 1;
}

History::Mask mask_of(const Settings& settings, const std::vector<int>& features) {
  History::Mask mask(ceil_div(settings.total_columns, 8));
  for (const int feature : features)
    mask[settings.columns[feature] / 8] |= 1 << (settings.columns[feature] % 8);
  return mask;
}

int64_t count(double rows) { return static_cast<int64_t>(std::min(rows, 1e18)); }

}  // namespace

ValuedTree Engine::next_tree(const Request& request) {
  Stopwatch watch;
  const Settings& settings = request.settings;
  const Options& options = request.options;
  Record record{request.tree / request.classes, request.tree % request.classes};
  history_.keep_first(request.tree);
  const double bound = bound_rows(options, request.accuracy, request.bag_rows);
  const bool samples = bound < request.bag_rows && !settings.needs_all_rows;
  const Outlook* outlook = history_.outlook(record.class_index);
  const bool skips = samples && FeatureChoice::may_skip(request);
  std::vector<int> features =
      skips ? features_.choose(request, history_, share_to_waste(request, history_, outlook))
            : features_.draw(request, history_);
  const uint64_t key = derive_key(settings.row_seed, request.tree);

  Gradients gradients = request.gradients;
  if (settings.quantisation.levels > 0 && settings.own_grower && request.backend.table())
    gradients = quantiser_.round(gradients, settings.quantisation, derive_key(key, 2), request.threads);
  const double worth_merging = share_worth_merging(request, history_.latest(), &*builder_);
  const auto attempt = [&](Demand demand) {
    demand.all_rows_above = std::min(demand.all_rows_above, worth_merging);
    const Lottery lottery =
        plan_lottery(options.row_sampling, demand, gradients, key, request.all_reduce, request.threads);
    sample_.draw(lottery, gradients, request.all_reduce, request.threads);
    record.draw_seconds += watch.lap();
    ValuedTree tree =
        builder_->build(request, sample_, features, derive_key(settings.node_seed, history_.turn()), &record);
    watch.lap();
    return tree;
  };

  ValuedTree tree = attempt(demand_for(request, history_, bound, outlook));
  if (!outlook && options.size_rule == SizeRule::kGain && !sample_.exact()) {
    const Outlook pilot = tree.outlook;  // the first tree has no gain to go by but its own
    tree = attempt(demand_for(request, history_, bound, &pilot));
  }
  // No split ends training, which only all the rows and features may decide.
  const bool skipped = skips && features.size() < settings.features.size();
  if (tree.shape.size() == 0 && (skipped || !sample_.exact())) {
    features = features_.draw(request, history_);
    tree = attempt({request.bag_rows, request.bag_rows});
  }
  if (samples) builder_->guard_steps(request, &tree);

  record.rows = count(sample_.size_on_all_workers());
  record.total_rows = count(request.total_rows);
  record.bound = count(bound);
  record.features = count(features.size());
  record.accuracy = request.accuracy;
  record.gain = tree.outlook.gain;
  record.value_seconds += watch.lap();
  const bool learns = skips || options.feature_sampling == FeatureSampling::kImportance;
  history_.add(record, request.tree, updated(outlook, tree.outlook), mask_of(settings, features),
               learns ? evidence_of(request, tree) : History::Evidence());
  return tree;
}

}  // namespace adagbdt
