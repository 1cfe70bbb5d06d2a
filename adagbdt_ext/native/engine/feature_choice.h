// Which features each tree is offered.
#pragma once

#include "engine/merits.h"

namespace adagbdt {

class FeatureChoice {
 public:
  void set_leverage(std::vector<double> by_feature) { leverage_ = std::move(by_feature); }
  void forget_table() { costly_.reset(); }

  // Whether the table and the settings let a tree do without features that feature_fraction would offer.
  static bool may_skip(const Request& request);
  // As many as feature_fraction asks for.
  std::vector<int> draw(const Request& request, const History& history);
  // All but some of those that the class's trees so far did not need. `share` is from tolerated_share.
  std::vector<int> choose(const Request& request, const History& history, double share);

 private:
  const Merits& merits(const Request& request, const History& history);

  std::vector<double> leverage_;
  std::optional<std::vector<int>> costly_;  // the features that may be skipped
  std::vector<Merits> merits_;              // by class
  size_t entries_read_ = 0;
  uint64_t entries_forgotten_ = 0;
};

}  // namespace adagbdt
