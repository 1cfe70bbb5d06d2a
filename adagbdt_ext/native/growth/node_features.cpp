#include "growth/node_features.h"

#include <algorithm>
#include <numeric>

#include "support/random.h"

namespace adagbdt {
namespace {

enum Stream { kLeft, kRight, kFeatures, kThresholds };

}  // namespace

NodeFeatures::NodeFeatures(const TreeSettings& settings, const std::vector<int>& features, uint64_t key)
    : features_(&features), key_(key), open_sets_(settings.interactions.size()) {
  std::iota(open_sets_.begin(), open_sets_.end(), 0);
  choose(settings);
}

NodeFeatures NodeFeatures::child(const TreeSettings& settings, int split_feature, int side) const {
  NodeFeatures below;
  below.features_ = features_;
  below.key_ = derive_key(key_, side == 0 ? kLeft : kRight);
  for (const int index : open_sets_) {
    const std::vector<int>& set = settings.interactions[index];
    if (std::binary_search(set.begin(), set.end(), split_feature)) below.open_sets_.push_back(index);
  }
  below.choose(settings);
  return below;
}

void NodeFeatures::choose(const TreeSettings& settings) {
  const bool constrained = !settings.interactions.empty();
  if (features_->empty() || (!constrained && settings.node_fraction >= 1)) return;
  status_.assign(features_->back() + 1, constrained ? kBarred : kNotDrawn);
  for (const int index : open_sets_) {
    for (const int feature : settings.interactions[index]) {
      if (feature <= features_->back()) status_[feature] = kNotDrawn;
    }
  }
  const auto allowed = [&](int feature) { return status_[feature] != kBarred; };
  int left = static_cast<int>(std::count_if(features_->begin(), features_->end(), allowed));
  // As in LightGBM, the fraction is of the tree's features, not of the allowed ones.
  int wanted = std::max(1, static_cast<int>(features_->size() * settings.node_fraction + 0.5));
  const uint64_t key = derive_key(key_, kFeatures);
  for (const int feature : *features_) {
    if (!allowed(feature)) continue;
    const bool drawn = static_cast<int>(uint64_t{ticket(key, feature)} * left-- >> 32) < wanted;
    status_[feature] = drawn ? kOffered : kNotDrawn;
    wanted -= drawn;
  }
}

int NodeFeatures::random_choice(int feature, int count) const {
  return count > 0 ? static_cast<int>(derive_key(derive_key(key_, kThresholds), feature) % count) : 0;
}

}  // namespace adagbdt
