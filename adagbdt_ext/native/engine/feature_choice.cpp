#include "engine/feature_choice.h"

#include "sampling/feature_draws.h"
#include "support/random.h"

namespace adagbdt {
namespace {

// Any set of categories may go left, which gives noise far more to choose from than the bins do.
double log_candidates_of(const TreeSettings& settings, const Feature& feature) {
  if (!splits_by_sets(settings, feature)) return std::log(feature.bins);
  const double all = feature.bins, left = std::min<double>(settings.categories.most_left, all / 2);
  return std::lgamma(all + 1) - std::lgamma(left + 1) - std::lgamma(all - left + 1);
}

// By split: the gain of the best other feature there, less what that feature still gained further down.
std::vector<double> displaced_gains(const ValuedTree& tree) {
  const Shape& shape = tree.shape;
  std::vector<double> displaced(shape.size());
  PerNode<int> parent(shape);
  parent[shape.root()] = -1;
  for (int i = 0; i < shape.size(); ++i) {
    const auto& [split, leaf, left, right] = shape[i];
    parent[left] = parent[right] = i;
    if (split.rival >= 0) displaced[i] = tree.gains[i] * split.rival_gain / split.gain;
    for (int above = parent[i]; above >= 0; above = parent[above]) {
      if (shape[above].split.rival == split.feature) displaced[above] -= tree.gains[i];
    }
  }
  return displaced;
}

}  // namespace

double log_candidates_of(const TreeSettings& settings, const std::vector<Feature>& features) {
  double bins = 1, most = 0;
  for (const Feature& feature : features) {
    bins += feature.bins;
    if (feature.categorical) most = std::max(most, log_candidates_of(settings, feature));
  }
  return std::max(most, std::log(bins));
}

History::Evidence FeatureChoice::evidence_of(const Request& request, const ValuedTree& tree) {
  History::Evidence evidence;
  if (request.options.feature_sampling != FeatureSampling::kImportance) return evidence;
  // Without signal, a split's gain is the mean of g^2 / h times a squared normal number, and the best of B
  // such is about 2 ln B times that mean.
  const double noise = 2 * tree.outlook.most_gain / request.bag_rows;
  // Features that stand in for each other, as pixels do, are better taken in turn. So a split must also be
  // clearly ahead of the one that it displaced.
  constexpr double kClearLead = 1.25;
  const std::vector<double> displaced = displaced_gains(tree);
  for (int i = 0; i < tree.shape.size(); ++i) {
    const Split& split = tree.shape[i].split;
    const double luck =
        noise * log_candidates_of(request.settings.tree, request.settings.features[split.feature]);
    evidence.emplace_back(split.feature,
                          static_cast<float>(tree.gains[i] - std::max(luck, kClearLead * displaced[i])));
  }
  return evidence;
}

// A feature's merit fades with each tree that was offered it, so one that is used up soon loses its place.
void FeatureChoice::catch_up(const Request& request, const History& history) {
  constexpr double kKept = 0.5;
  const std::vector<int>& columns = request.settings.columns;
  if (merit_.empty() || entries_forgotten_ != history.forgotten()) {
    merit_.assign(request.classes, std::vector<double>(columns.size()));
    entries_read_ = 0;
    entries_forgotten_ = history.forgotten();
  }
  for (; entries_read_ < history.entries().size(); ++entries_read_) {
    const History::Entry& entry = history.entries()[entries_read_];
    std::vector<double>& merit = merit_[entry.record.class_index];
    for (size_t feature = 0; feature < columns.size(); ++feature) {
      if (entry.was_offered(columns[feature])) merit[feature] *= kKept;
    }
    for (const auto& [feature, gain] : entry.evidence) merit[feature] += gain;
  }
}

std::vector<int> FeatureChoice::choose(const Request& request, const History& history) {
  const Settings& settings = request.settings;
  const int all = static_cast<int>(settings.features.size());
  const int wanted = std::max(1, static_cast<int>(all * settings.feature_fraction + 0.5));
  const FeatureSampling sampling =
      wanted < all ? request.options.feature_sampling : FeatureSampling::kUniform;
  const uint64_t key = derive_key(~static_cast<uint64_t>(settings.feature_seed), history.turn());
  if (sampling == FeatureSampling::kLeverage) return draw_by_leverage(leverage_, wanted, key);
  // gbdt never uses its first draw.
  std::vector<int> drawn = draw_uniformly(all, wanted, settings.feature_seed, history.turn() + 1);
  if (sampling == FeatureSampling::kUniform) return drawn;
  catch_up(request, history);
  return favour_by_merit(std::move(drawn), merit_[request.tree % request.classes],
                         request.options.remain_feature_fraction, key);
}

}  // namespace adagbdt
