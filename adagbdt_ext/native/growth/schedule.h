// The order of leaf-wise growth, and which nodes are worth expanding ahead of their turn.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <queue>
#include <tuple>

#include "growth/node.h"

namespace adagbdt {

// Splits enter the shape in LightGBM's order, best gain first, whatever the order of expansion.
// Not thread-safe.
class Schedule {
 public:
  Schedule(Node* root, int leaves);

  // Bounds the nodes expanded in all, and so the histograms in use.
  static int most_expansions(int leaves) { return leaves + most_ahead(leaves); }

  bool finished() const { return turns_.empty(); }
  // Says whether to expand a node ahead of its turn, given whether that turn is likely to come.
  using Judge = std::function<bool(const Node&, bool likely)>;
  // Gives children to the node that is most worth expanding now, or returns null if there is none.
  Node* claim(const Judge& worth_it);
  // The claimed node's children now have their best splits.
  void complete(Node* node);
  int claims() const { return static_cast<int>(children_.size()); }
  Shape take_shape() { return std::move(shape_); }

 private:
  static int most_ahead(int leaves) { return std::min(leaves, 256); }
  Node* next(const Judge& worth_it);
  void admit(Node* node, double ceiling);
  void advance();

  int leaves_;
  Shape shape_;
  std::deque<std::array<Node, 2>> children_;
  std::priority_queue<std::tuple<double, int, Node*>> turns_;  // gain, then the lower leaf, as in LightGBM
  // These two also know the children of splits that are not taken yet.
  std::priority_queue<std::tuple<double, double, Node*>> unclaimed_;  // standing, then gain
  std::priority_queue<double, std::vector<double>, std::greater<>>
      contenders_;  // the best standings, one per split
};

}  // namespace adagbdt
