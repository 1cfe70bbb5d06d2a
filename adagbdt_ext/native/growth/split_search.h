// The best split of one node, feature by feature, from cumulative histograms.
#pragma once

#include "growth/node_features.h"
#include "growth/packed_sample.h"
#include "growth/steps.h"
#include "kernels/search.h"

namespace adagbdt {

struct Candidate {
  Split split;  // its gain is net of the least gain allowed, and 0 when there is no split
  Pair left = 0;

  bool loses_to(double gain, int feature) const { return beats(gain, feature, split.gain, split.feature); }
  // Keeps the better of the two, and the other as its rival.
  void absorb(Candidate other) {
    if (other.split.gain > 0 && loses_to(other.split.gain, other.split.feature)) std::swap(*this, other);
    note_rival(other.split.gain, other.split.feature);
    note_rival(other.split.rival_gain, other.split.rival);
  }
  void note_rival(double gain, int feature) {
    if (feature == split.feature || !beats(gain, feature, split.rival_gain, split.rival)) return;
    split.rival = feature;
    split.rival_gain = gain;
  }

  // As in LightGBM, the earlier feature wins a tie.
  static bool beats(double gain, int feature, double other_gain, int other_feature) {
    return gain > other_gain || (gain == other_gain && feature < other_feature);
  }
};

// All that the path to a node means for its split.
struct Constraints {
  Position position;
  NodeFeatures features;
};

// Whether a search reads its node's `rows`, which cost a pass over a sample's weights.
inline bool reads_counts(const BinTable& table, const TreeSettings& settings,
                         const std::vector<int>& features) {
  const auto categorical = [&](int feature) { return table.features[feature].categorical; };
  return settings.min_rows > 1 || settings.smoothing > 0 ||
         std::any_of(features.begin(), features.end(), categorical);
}

struct SearchContext {
  const BinTable& table;
  const PackedSample& sample;
  const TreeSettings& settings;
  const std::vector<int>& features;  // the tree's, ascending
  uint64_t key;                      // of the nodes' random draws
  bool counts_matter = sample.merged() || reads_counts(table, settings, features);

  Sums sums_of(Pair pair) const {
    return {gradient_of(pair) / sample.gradient_scale(), hessian_of(pair) / sample.hessian_scale()};
  }
  Constraints root() const {
    return {Steps::root(settings, sums_of(sample.total())), NodeFeatures(settings, features, key)};
  }
};

class SplitSearch {
 public:
  // `rows` is the number of the table's rows that the node's `size` sampled rows stand for. `constraints`
  // must outlive this.
  SplitSearch(const SearchContext& context, Pair total, double rows, int size,
              const Constraints& constraints);

  // Whether the limits leave room for any split.
  bool possible() const { return possible_; }

  // Improves `best` if the feature can. Returns whether the feature is worth trying in the nodes below, which
  // as in LightGBM it is not if it has no split with a gain here.
  bool offer(int feature, const Pair* cumulative, Candidate* best) const;

  // For sifting many features at once. A search is plain if a threshold's gain follows from its sums and
  // these limits alone. It then exceeds `gain` if its score exceeds score_for(gain).
  const ScanLimits& limits() const { return limits_; }
  bool plain() const {
    const TreeSettings& settings = context_.settings;
    return !bounded_ && settings.l1 == 0 && !settings.random_thresholds && settings.monotone.empty() &&
           settings.gain_factors.empty();
  }
  double score_for(double gain) const {
    return std::max(least_score_, (gain - free_offset_ + context_.settings.min_gain) / gain_per_score_);
  }

  // The left and the right child's constraints under this split of the node.
  std::pair<Constraints, Constraints> children(const Candidate& chosen) const;

 private:
  Steps steps(int feature) const;
  bool offer_thresholds(int feature, const Pair* cumulative, Candidate* best) const;
  bool offer_categories(int feature, const Pair* cumulative, Candidate* best) const;

  const SearchContext& context_;
  const Constraints& constraints_;
  double rows_;
  bool possible_, bounded_;
  ScanLimits limits_;
  ScanBounds bounds_;
  double gain_per_score_, least_score_;
  double free_offset_, bounded_offset_;  // the gain at a score of 0, by the kind of scan
};

}  // namespace adagbdt
