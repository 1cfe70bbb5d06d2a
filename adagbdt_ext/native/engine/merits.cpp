#include "engine/merits.h"

namespace adagbdt {
namespace {

// Any set of categories may go left, which gives noise far more to choose from than the bins do.
double log_candidates_of(const TreeSettings& settings, const Feature& feature) {
  if (!splits_by_sets(settings, feature)) return std::log(feature.bins);
  const double all = feature.bins, left = std::min<double>(settings.categories.most_left, all / 2);
  return std::lgamma(all + 1) - std::lgamma(left + 1) - std::lgamma(all - left + 1);
}

// A weak split may open the way to a strong one, as in an interaction. It is then worth the difference.
double worth_of(const ValuedTree& tree, int split) {
  double worth = tree.gains[split];
  for (const int child : {tree.shape[split].left, tree.shape[split].right}) {
    if (child >= 0) worth = std::max(worth, tree.gains[child] - tree.gains[split]);
  }
  return worth;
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

History::Evidence evidence_of(const Request& request, const ValuedTree& tree) {
  const Settings& settings = request.settings;
  // Without signal, a split's gain is the mean of g^2 / h times a squared normal number, and the best of B
  // such is about 2 ln B times that mean. So noise adds to the root of a gain.
  const double noise = 2 * tree.outlook.most_gain / request.bag_rows;
  const double log_features = std::log(settings.features.size());
  // Features that stand in for each other, as pixels do, are better taken in turn.
  constexpr double kClearLead = 1.25;
  History::Evidence evidence;
  for (int i = 0; i < tree.shape.size(); ++i) {
    const Split& split = tree.shape[i].split;
    const double luck = noise * log_candidates_of(settings.tree, settings.features[split.feature]);
    const double displaced =
        split.rival_gain > 0 ? std::max(0.0, tree.gains[i]) * split.rival_gain / split.gain : 0;
    const double both = std::pow(std::sqrt(displaced) + std::sqrt(luck + noise * log_features), 2);
    evidence.push_back({split.feature,
                        static_cast<float>(tree.gains[i] - std::max(luck, kClearLead * displaced)),
                        static_cast<float>(std::max(0.0, worth_of(tree, i) - both))});
  }
  return evidence;
}

void Merits::learn(const History::Entry& entry, const std::vector<int>& columns) {
  constexpr double kRecentKept = 0.5, kStakeKept = 0.75;
  for (size_t feature = 0; feature < columns.size(); ++feature) {
    if (!entry.was_offered(columns[feature])) continue;
    recent[feature] *= kRecentKept;
    stakes[feature] *= kStakeKept;
  }
  for (const History::Lead& lead : entry.evidence) {
    recent[lead.feature] += lead.likely;
    if (entry.record.gain > 0) stakes[lead.feature] += (1 - kStakeKept) * lead.certain / entry.record.gain;
  }
}

}  // namespace adagbdt
