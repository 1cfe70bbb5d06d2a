#include "seam/learner.h"

#include "sampling/feature_sampler.h"
#include "sampling/size_rules.h"
#include "seam/cluster.h"
#include "seam/coverage.h"
#include "seam/trees.h"
#include "support/random.h"

namespace adagbdt {

Learner::Learner(Host host, const Options& options) : host_(host) {
  set_options(options);
  builder_ = std::make_unique<TreeBuilder>(host_, std::move(host_.learner()));
  scoring_.adopt_objective();
}

void Learner::Init(const lgb::Dataset*, bool) {
  builder_ = std::make_unique<TreeBuilder>(host_, nullptr);
  scoring_.adopt_objective();
}

void Learner::set_options(const Options& options) {
  const char* option = option_needing_all_rows(host_.config());
  const bool may_take_all = options.size_rule == SizeRule::kGain ||
                            (options.size_rule == SizeRule::kFixed && options.fraction >= 1);
  if (option && !may_take_all) {
    throw std::runtime_error(std::string("adagbdt: ") + option +
                             " needs every row, which conflicts with this sample_size. Leave sample_size at "
                             "'gain', or set it to 1.0.");
  }
  if (lgb::Network::num_machines() > 1 && host_.config().tree_learner == "serial") {
    throw std::runtime_error(
        "adagbdt: on several machines, set tree_learner to 'data' or 'voting'. The serial learner, which "
        "linear_tree forces, would grow a different tree on each.");
  }
  options_ = options;
}

void Learner::set_leverage(const double* by_column) {
  leverage_.clear();
  for (int feature = 0; feature < data().features(); ++feature)
    leverage_.push_back(by_column[data().column(feature)]);
  sum_over_workers(leverage_);
}

void Learner::SetBaggingData(const lgb::Dataset*, const int*, int) {
  throw std::runtime_error(
      "adagbdt draws its own rows: turn off bagging and GOSS, and use sample_size instead.");
}

const History& Learner::history() {
  history_.keep_first(static_cast<int>(host_.trees().size()));
  return history_;
}

double Learner::accuracy() const {
  const bool first_round = static_cast<int>(host_.trees().size()) < host_.trees_per_iteration();
  const std::optional<int> correct = scoring_.correct_rows();
  return correct && !first_round ? summed_over_workers(*correct) / builder_->total_rows() : 0.5;
}

std::vector<int> Learner::choose_features(int tree) {
  if (tree < trees_in_importance_ || importance_.empty()) {  // also after a rollback
    importance_.assign(data().features(), 0);
    trees_in_importance_ = 0;
  }
  for (; trees_in_importance_ < tree; ++trees_in_importance_) {
    const lgb::Tree& earlier = *host_.trees()[trees_in_importance_];
    for (int i = 0; i < earlier.num_leaves() - 1; ++i) {
      const int feature = data().feature_at(earlier.split_feature(i));
      if (feature >= 0) importance_[feature] += earlier.split_gain(i);
    }
  }
  const lgb::Config& config = host_.config();
  const bool by_leverage = options_.feature_sampling == FeatureSampling::kLeverage;
  return draw_features(
      options_, config.feature_fraction, by_leverage ? leverage_ : importance_,
      derive_key(~static_cast<uint64_t>(config.feature_fraction_seed), tree + (history().fruitless() << 32)));
}

Demand Learner::demand(double bound, const Outlook* outlook, int iteration) const {
  const lgb::Config& config = host_.config();
  Demand demand{builder_->total_rows(), option_needing_all_rows(config) ? builder_->total_rows() : bound};
  if (outlook) demand.leaf_value = typical_value(*outlook);
  if (options_.size_rule != SizeRule::kGain) return demand;
  constexpr double kWorthSampling = 0.8;  // beyond this share, copying the sample costs what it saves
  demand.all_rows_above = sampling_can_pay(config, data()) ? kWorthSampling : 0;
  if (!outlook) return demand;
  demand.most_variance =
      tolerated_variance(options_, *outlook, config.num_leaves, builder_->settings().log_candidates,
                         (iteration + 1) * config.learning_rate);
  return demand;
}

lgb::Tree* Learner::Train(const float* g, const float* h, bool first_tree) {
  try {
    return next_tree(g, h, first_tree).release();
  } catch (...) {
    host_.undo_partial_round();  // or every later tree would be filed under the wrong class
    throw;
  }
}

std::unique_ptr<lgb::Tree> Learner::next_tree(const float* g, const float* h, bool first_tree) {
  const int tree = static_cast<int>(host_.trees().size()), classes = host_.trees_per_iteration();
  scoring_.adopt_validation_sets();
  const Gradients gradients{g, h, data().rows()};
  const std::vector<int> features = choose_features(tree);
  const double p = accuracy(), bound = bound_rows(options_, p, builder_->total_rows());
  const uint64_t key = derive_key(derive_key(host_.config().bagging_seed, lgb::Network::rank()), tree);
  const auto attempt = [&](const Demand& demand) {
    const int threads = OMP_NUM_THREADS();
    const Lottery lottery =
        plan_lottery(options_.row_sampling, demand, gradients, key, sum_over_workers, threads);
    sample_.draw(lottery, gradients, sum_over_workers, threads);
    return builder_->build(sample_, features, first_tree);
  };

  const Outlook* outlook = history().outlook(tree % classes);
  BuiltTree built = attempt(demand(bound, outlook, tree / classes));
  if (!outlook && options_.size_rule == SizeRule::kGain && !sample_.complete()) {
    const Outlook pilot = built.outlook;  // the first tree has no gain to go by but its own
    built = attempt(demand(bound, &pilot, tree / classes));
  }
  // No split ends training, which only all the rows may decide.
  if (built.tree->num_leaves() == 1 && !sample_.complete())
    built = attempt({builder_->total_rows(), builder_->total_rows()});

  if (bound < builder_->total_rows() && !option_needing_all_rows(host_.config()))
    limit_steps(built.tree.get(), host_.config());

  const auto count = [](double rows) { return static_cast<int64_t>(std::min(rows, 1e18)); };
  const Record record{tree / classes,
                      tree % classes,
                      count(sample_.size_on_all_workers()),
                      count(builder_->total_rows()),
                      count(bound),
                      count(features.size()),
                      built.fast,
                      p,
                      built.outlook.gain};
  History::Mask offered(ceil_div(data().dataset().num_total_features(), 8));
  for (const int column : data().columns(features)) offered[column / 8] |= 1 << (column % 8);
  history_.add(record, tree, updated(outlook, built.outlook), std::move(offered));
  return std::move(built.tree);
}

void Learner::RenewTreeOutput(lgb::Tree* tree, const lgb::ObjectiveFunction* objective,
                              std::function<double(const lgb::label_t*, int)> residual, int rows,
                              const int* bag, int bag_size, const double* score) const {
  if (!objective || !objective->IsRenewTreeOutput()) return;
  if (const RowLeaves* leaves = builder_->row_leaves())
    return scoring_.renew_leaves(tree, *leaves, nullptr, score);
  builder_->stock().learner().RenewTreeOutput(tree, objective, residual, rows, bag, bag_size, score);
}

void Learner::AddPredictionToScore(const lgb::Tree* tree, double* score) const {
  const RowLeaves* leaves = builder_->row_leaves();
  if (!leaves) return builder_->stock().learner().AddPredictionToScore(tree, score);
  leaves->add_scores(leaf_values(*tree), score, OMP_NUM_THREADS());
}

}  // namespace adagbdt
