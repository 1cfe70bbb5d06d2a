// Which of a tree's features one node may split on: interaction constraints, and the draw for each node.
#pragma once

#include <cstdint>
#include <vector>

#include "growth/tree_settings.h"

namespace adagbdt {

class NodeFeatures {
 public:
  enum Status : uint8_t {
    kBarred,  // here and in every node below
    kNotDrawn,
    kOffered
  };

  NodeFeatures() = default;
  // The root's. `features` are the tree's, in ascending order, and must outlive all nodes.
  NodeFeatures(const TreeSettings& settings, const std::vector<int>& features, uint64_t key);
  // Its random numbers follow from the path alone, so they do not depend on the order of growth.
  NodeFeatures child(const TreeSettings& settings, int split_feature, int side) const;

  Status status(int feature) const { return status_.empty() ? kOffered : status_[feature]; }
  // One of 0 .. count - 1, or 0 if there is none; for extra_trees.
  int random_choice(int feature, int count) const;

 private:
  void choose(const TreeSettings& settings);

  const std::vector<int>* features_ = nullptr;
  uint64_t key_ = 0;
  std::vector<int> open_sets_;  // the interaction sets that hold every feature of the path
  std::vector<Status> status_;  // empty if all are offered
};

}  // namespace adagbdt
