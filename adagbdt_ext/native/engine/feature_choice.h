// Which features each tree is offered.
#pragma once

#include "engine/history.h"
#include "engine/tree_builder.h"

namespace adagbdt {

// The logarithm of the number of splits open to a node.
double log_candidates_of(const TreeSettings& settings, const std::vector<Feature>& features);

class FeatureChoice {
 public:
  void set_leverage(std::vector<double> by_feature) { leverage_ = std::move(by_feature); }
  std::vector<int> choose(const Request& request, const History& history);

  // What a tree says for the features that it split on: each split's gain, less what noise or another
  // feature would give.
  static History::Evidence evidence_of(const Request& request, const ValuedTree& tree);

 private:
  void catch_up(const Request& request, const History& history);

  std::vector<double> leverage_;
  std::vector<std::vector<double>> merit_;  // by class and feature
  size_t entries_read_ = 0;
  uint64_t entries_forgotten_ = 0;
};

}  // namespace adagbdt
