// A node of the growing tree.
#pragma once

#include "growth/split_search.h"

namespace adagbdt {

struct SparseHistogram;

// Per dense feature, running sums over its bins without the missing one. They subtract as plain histograms
// do.
struct Histogram {
  Pair* sums = nullptr;
  uint8_t* useful = nullptr;  // per feature; as in LightGBM, one with no split is not tried further down
  SparseHistogram* sparse = nullptr;
};

struct Node {
  const uint32_t* rows = nullptr;      // ascending
  std::vector<uint64_t> members;       // if not empty, a bit for each row, and `rows` is yet to be written
  int begin = 0, size = 0, depth = 0;  // its stretch of the sample
  Pair total = 0;
  int64_t weight = 0;  // see PackedSample::weight_of
  Constraints constraints;
  Histogram histogram;
  Candidate best;

  // The least gain on the path from the root. A node is split before all those of a lower standing.
  double standing = 0;
  Node* children = nullptr;  // the left one, then the right; set when the node is claimed
  double rival_keeps = 0;    // what the rival of its best split gains in the children
  bool expanded = false;     // its children have their rows and their best splits

  bool splittable() const { return best.split.gain > 0; }
};

// The best splits of two siblings among the features that one thread searched.
struct alignas(64) Finds {
  Candidate smaller, larger;
};

// The smaller sibling is summed from its rows. The larger one is the parent less the smaller.
struct Siblings {
  struct Side {
    Node* node;
    const SplitSearch* search;
  };
  Side smaller, larger;  // `larger` comes in holding the parent's histogram. The root has none beside it.

  void absorb(Finds found) const {
    smaller.node->best.absorb(std::move(found.smaller));
    if (larger.node) larger.node->best.absorb(std::move(found.larger));
  }
};

}  // namespace adagbdt
