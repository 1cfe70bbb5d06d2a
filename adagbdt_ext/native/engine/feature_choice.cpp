#include "engine/feature_choice.h"

#include "sampling/feature_draws.h"
#include "support/random.h"

namespace adagbdt {
namespace {

// With no more columns than this, a row costs a histogram little more than finding it does.
constexpr int kNarrow = 10;
// One round in this many offers every feature, so that any set of them can meet. No chance is lower either.
constexpr int kFullEvery = 8;

// Skipping a feature saves a column only if it has a dense one to itself. A rare one is
// never skipped: it may show no gain of its own, and yet mark the rows that follow another feature.
std::vector<int> costly_features(const BinTable& table) {
  constexpr double kMostZeros = 0.9;
  std::vector<int> members(table.columns.size()), costly;
  for (const Feature& feature : table.features) ++members[feature.column];
  for (size_t feature = 0; feature < table.features.size(); ++feature) {
    const int column = table.features[feature].column;
    if (column < table.dense_columns() && members[column] == 1 &&
        share_of_zeros(table.columns[column], table.rows) <= kMostZeros)
      costly.push_back(static_cast<int>(feature));
  }
  return costly;
}

uint64_t key_of(const Request& request, const History& history) {
  return derive_key(~static_cast<uint64_t>(request.settings.feature_seed), history.turn());
}

}  // namespace

bool FeatureChoice::may_skip(const Request& request) {
  const Settings& settings = request.settings;
  const TreeSettings& tree = settings.tree;
  // Under the other limits on a node's choice, a split's lead says little about its feature.
  const bool free_choice = settings.feature_fraction >= 1 && tree.node_fraction >= 1 &&
                           tree.interactions.empty() && !tree.random_thresholds;
  if (request.options.feature_sampling != FeatureSampling::kAuto || !free_choice || !settings.own_grower)
    return false;
  const BinTable* table = request.backend.table();
  return table && table->dense_columns() > kNarrow;
}

const Merits& FeatureChoice::merits(const Request& request, const History& history) {
  const std::vector<int>& columns = request.settings.columns;
  if (merits_.empty() || entries_forgotten_ != history.forgotten()) {
    merits_.assign(request.classes, Merits(columns.size()));
    entries_read_ = 0;
    entries_forgotten_ = history.forgotten();
  }
  for (; entries_read_ < history.entries().size(); ++entries_read_) {
    const History::Entry& entry = history.entries()[entries_read_];
    merits_[entry.record.class_index].learn(entry, columns);
  }
  return merits_[request.tree % request.classes];
}

std::vector<int> FeatureChoice::choose(const Request& request, const History& history, double share) {
  std::vector<int> features = draw(request, history);
  if (share == 0 || request.tree / request.classes % kFullEvery == 0) return features;
  if (!costly_) costly_ = costly_features(*request.backend.table());
  const std::vector<int>& costly = *costly_;
  const Merits& known = merits(request, history);
  std::vector<double> stakes;
  for (const int feature : costly) stakes.push_back(known.stakes[feature]);
  // Features may cost what rows are seen to. Theirs is a bound, and stakes are measured.
  constexpr double kSeenOfBound = 0.4;
  const double budget = kSeenOfBound * share;
  // Weak signal earns no stake, so trees go on trying as many features as a narrow table has.
  const double least_chance =
      std::max(1.0 / kFullEvery, double{kNarrow} / std::max<int>(kNarrow, costly.size()));
  std::vector<bool> skipped(features.size());
  for (const int place : skip_by_stakes(stakes, budget, least_chance, key_of(request, history)))
    skipped[costly[place]] = true;
  features.erase(std::remove_if(features.begin(), features.end(), [&](int f) { return skipped[f]; }),
                 features.end());
  return features;
}

std::vector<int> FeatureChoice::draw(const Request& request, const History& history) {
  const Settings& settings = request.settings;
  const uint64_t key = key_of(request, history);
  const int all = static_cast<int>(settings.features.size());
  const int wanted = std::max(1, static_cast<int>(all * settings.feature_fraction + 0.5));
  const FeatureSampling sampling =
      wanted < all ? request.options.feature_sampling : FeatureSampling::kUniform;
  if (sampling == FeatureSampling::kLeverage) return draw_by_leverage(leverage_, wanted, key);
  // gbdt never uses its first draw.
  std::vector<int> drawn = draw_uniformly(all, wanted, settings.feature_seed, history.turn() + 1);
  if (sampling != FeatureSampling::kImportance) return drawn;
  return favour_by_merit(std::move(drawn), merits(request, history).recent,
                         request.options.remain_feature_fraction, key);
}

}  // namespace adagbdt
