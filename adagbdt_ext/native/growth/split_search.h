// The best split of one node, feature by feature, from cumulative histograms.
#pragma once

#include <functional>

#include "growth/packed_sample.h"
#include "growth/tree_settings.h"
#include "kernels/search.h"

namespace adagbdt {

struct Candidate {
  Split split;  // its gain is net of the least gain allowed, and 0 when there is no split
  Pair left = 0;

  // As in LightGBM, the earlier feature wins a tie.
  bool loses_to(double gain, int feature) const {
    return gain > split.gain || (gain == split.gain && feature < split.feature);
  }
};

// LightGBM's own search over sets of categories. `bins` holds each bin's gradient and hessian in turn.
using CategorySearch =
    std::function<Split(int feature, double* bins, double gradient, double hessian, int rows)>;

struct SearchContext {
  const BinTable& table;
  const PackedSample& sample;
  const TreeSettings& settings;
  const CategorySearch& categories;
};

class SplitSearch {
 public:
  // `rows` is the number of the table's rows that the node stands for.
  SplitSearch(const SearchContext& context, Pair total, double rows, int depth);

  // Whether the limits leave room for any split.
  bool possible() const { return possible_; }

  // Improves `best` if the feature can. Returns whether the feature has any split with a gain.
  bool offer(int feature, const Pair* cumulative, Candidate* best) const;

 private:
  bool offer_thresholds(int feature, const Pair* cumulative, Candidate* best) const;
  bool offer_categories(int feature, const Pair* cumulative, Candidate* best) const;

  const SearchContext& context_;
  ScanLimits limits_;
  int rows_;
  bool possible_;
  double gain_per_score_, gain_offset_, least_score_;
};

}  // namespace adagbdt
