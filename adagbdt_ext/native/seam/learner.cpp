#include "seam/learner.h"

#include <malloc.h>

#include "seam/cluster.h"
#include "seam/settings.h"
#include "seam/trees.h"

namespace adagbdt {

Learner::Learner(Host host, const Options& options) : host_(host) {
  set_options(options);
  auto bagger = std::make_unique<Bagger>(host_);
  bagger_ = bagger.get();
  host_.replace_bagging(std::move(bagger));
  adopt_data();
  constexpr int kManyRows = 100'000;
  if (data().rows() >= kManyRows) malloc_trim(0);  // LightGBM's learner is gone, but its pages would stay
}

void Learner::adopt_data() {
  backend_ = std::make_unique<StockBackend>(host_);
  engine_.forget_table();
  settings_ = settings_of(host_.config(), data());
  total_rows_ = summed_over_workers(data().rows());
  scoring_.adopt_objective();
}

void Learner::ResetConfig(const lgb::Config* config) {
  settings_ = settings_of(*config, data());
  backend_->reconfigure(*config);
}

void Learner::set_options(const Options& options) {
  const lgb::Config& config = host_.config();
  const char* option = option_needing_all_rows(config);
  const bool may_take_all = options.size_rule == SizeRule::kGain ||
                            (options.size_rule == SizeRule::kFixed && options.fraction >= 1);
  if (option && !may_take_all) {
    throw std::runtime_error(std::string("adagbdt: ") + option +
                             " needs every row, which conflicts with this sample_size. Leave sample_size at "
                             "'gain', or set it to 1.0.");
  }
  if (lgb::Network::num_machines() > 1 && config.tree_learner == "serial") {
    throw std::runtime_error(
        "adagbdt: on several machines, set tree_learner to 'data' or 'voting'. The serial learner, which "
        "linear_tree forces, would grow a different tree on each.");
  }
  const bool bags = config.bagging_freq > 0 && config.bagging_fraction < 1;
  if (bags && config.bagging_by_query && !host_.data().metadata().query_boundaries())
    throw std::runtime_error("adagbdt: bagging_by_query needs queries, and the Dataset has no group.");
  options_ = options;
}

void Learner::set_leverage(const double* by_column) {
  std::vector<double> leverage;
  for (const int column : settings_.columns) leverage.push_back(by_column[column]);
  sum_over_workers(leverage);
  engine_.set_leverage(std::move(leverage));
}

const History& Learner::history() {
  engine_.history().keep_first(static_cast<int>(host_.trees().size()));
  return engine_.history();
}

double Learner::accuracy() const {
  const std::optional<int> correct = scoring_.correct_rows();
  return correct && !host_.in_first_round() ? summed_over_workers(*correct) / total_rows_ : 0.5;
}

lgb::Tree* Learner::Train(const float* g, const float* h, bool) {
  try {
    return next_tree(g, h).release();
  } catch (...) {
    host_.undo_partial_round();
    throw;
  }
}

std::unique_ptr<lgb::Tree> Learner::next_tree(const float* g, const float* h) {
  scoring_.adopt_validation_sets();
  const int number = static_cast<int>(host_.trees().size()), classes = host_.trees_per_iteration();
  const Bag* bag = bagger_->bag();
  const AllReduce all_reduce = sum_over_workers;
  const ValuedTree tree = engine_.next_tree(
      {*backend_, settings_, options_, Gradients{g, h, data().rows(), bag_bits()},
       host_.scores(number % classes), number, classes, accuracy(),
       summed_over_workers(bag ? bag->size() : data().rows()), total_rows_, all_reduce, OMP_NUM_THREADS()});
  rows_ = !tree.as_grown ? Rows::kEngine : bag ? Rows::kStockForItsBag : Rows::kStock;
  if (!tree.as_grown) return make_tree(tree, data());
  std::unique_ptr<lgb::Tree> grown = backend_->take_grown();
  for (int leaf = 0; leaf < grown->num_leaves(); ++leaf) grown->SetLeafOutput(leaf, tree.values.leaves[leaf]);
  return grown;
}

void Learner::RenewTreeOutput(lgb::Tree* tree, const lgb::ObjectiveFunction* objective,
                              std::function<double(const lgb::label_t*, int)> residual, int rows,
                              const int* bag, int bag_size, const double* score) const {
  if (!objective || !objective->IsRenewTreeOutput()) return;
  Stopwatch watch;
  if (rows_ == Rows::kEngine) {
    scoring_.renew_leaves(tree, engine_.row_leaves(), bag_bits(), score);
  } else {
    backend_->stock().learner().RenewTreeOutput(tree, objective, residual, rows, bag, bag_size, score);
  }
  if (Record* record = engine_.history().latest()) record->value_seconds += watch.lap();
}

void Learner::AddPredictionToScore(const lgb::Tree* tree, double* score) const {
  Stopwatch watch;
  if (rows_ == Rows::kEngine) {
    engine_.row_leaves().add_scores(leaf_values(*tree), score, OMP_NUM_THREADS());
  } else if (rows_ == Rows::kStock) {
    backend_->stock().learner().AddPredictionToScore(tree, score);
  } else {
    tree->AddPredictionToScore(&data().dataset(), data().rows(), score);
  }
  if (Record* record = engine_.history().latest()) record->score_seconds += watch.lap();
}

lgb::TreeLearner& Learner::for_refit() const {
  rows_ = Rows::kStock;
  return backend_->stock().learner();
}

}  // namespace adagbdt
