// The order of leaf-wise growth, and which nodes may be expanded ahead of their turn.
#pragma once

#include <queue>
#include <tuple>

#include "growth/histograms.h"

namespace adagbdt {

struct Node {
  int begin = 0, size = 0, depth = 0;  // its stretch of the sample's row numbers
  Pair total = 0;
  int64_t weight = 0;
  Constraints constraints;
  Histogram histogram;
  Candidate best;
  Node* children = nullptr;  // the left one, then the right; set when the node is claimed
  bool expanded = false;     // its children have their rows and their best splits

  bool splittable() const { return best.split.gain > 0; }
};

// Splits enter the shape in LightGBM's order, best gain first, whatever the order of expansion.
// Not thread-safe.
class Schedule {
 public:
  Schedule(Node* root, int leaves);

  // Bounds the nodes expanded in all, and so the histograms in use.
  static int most_expansions(int leaves) { return leaves + most_ahead(leaves); }

  bool finished() const { return turns_.empty(); }
  // The unclaimed node that is most worth expanding now, or null if there is none.
  Node* next();
  void claim(Node* node);
  void complete(Node* node);
  Shape take_shape() { return std::move(shape_); }

 private:
  static int most_ahead(int leaves) { return leaves / 4 + 1; }
  void advance();

  int leaves_;

  Shape shape_;
  std::vector<Node> nodes_;
  std::priority_queue<std::tuple<double, int, Node*>> turns_;  // gain, then the lower leaf, as in LightGBM
  std::priority_queue<std::pair<double, Node*>> known_;        // also children of splits not yet taken
};

}  // namespace adagbdt
