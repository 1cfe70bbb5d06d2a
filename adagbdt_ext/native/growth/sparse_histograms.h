// Histograms and best splits on the sparse columns.
#pragma once

#include <deque>

#include "growth/node.h"
#include "growth/sparse_rows.h"
#include "support/crew.h"

namespace adagbdt {

// Plain sums, for just those strips in which a node still has a feature to split on.
struct SparseHistogram {
  struct Held {
    int strip, first_line;
    uint16_t useful;  // as in Histogram
  };
  struct alignas(64) Part {
    std::vector<Held> held;
    std::vector<Line> lines;
  };
  std::vector<Part> parts;  // by shard
};

// Serves one table, whose rows it keeps from tree to tree.
class SparseHistograms {
 public:
  // Frees all histograms. The sample's rows must have their numbers in the table.
  void reset(const SearchContext& context, int threads);
  SparseHistogram* acquire();  // null if the table has no sparse columns

  // Fills in the sparse histogram of each sibling, and improves its best split.
  void search(const Siblings& siblings, const Team& team);
  double cycles(int rows) const;

 private:
  using Part = SparseHistogram::Part;
  struct alignas(64) Scratch {
    Buffer<Line> sheet;  // a whole shard's lines
    std::vector<Pair> bins, sums;
  };
  class Sifter;

  void search_shard(const Siblings& siblings, int index, Scratch* scratch, Finds* finds) const;

  const SearchContext* context_ = nullptr;
  std::vector<Shard> shards_;
  double entries_per_row_ = 0;
  std::vector<int> features_;  // the tree's
  SparseHistogram offered_;    // their strips, without sums
  std::deque<SparseHistogram> pool_;
  size_t acquired_ = 0;
  std::vector<Scratch> scratch_;  // by thread
};

}  // namespace adagbdt
