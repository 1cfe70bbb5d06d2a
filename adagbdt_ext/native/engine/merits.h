// What the trees so far say for each feature.
#pragma once

#include "engine/history.h"
#include "engine/tree_builder.h"

namespace adagbdt {

// The logarithm of the number of splits open to a node.
double log_candidates_of(const TreeSettings& settings, const std::vector<Feature>& features);

// Each split's lead over what noise or a stand-in for its feature would give. The likely one is over the
// better of the two, and the certain one over both together.
History::Evidence evidence_of(const Request& request, const ValuedTree& tree);

// Of one class, by feature. Both fade only with the trees that were offered the feature.
struct Merits {
  // Until trees say otherwise, all features are needed alike.
  explicit Merits(size_t features) : recent(features), stakes(features, 1.0 / features) {}
  void learn(const History::Entry& entry, const std::vector<int>& columns);

  std::vector<double> recent;  // its likely leads in the last few trees; below 0 if it is used up
  std::vector<double> stakes;  // the share of its gain that a tree would certainly miss without it
};

}  // namespace adagbdt
