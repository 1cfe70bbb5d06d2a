// Histograms of a pair of sibling nodes, and the best split of each.
#pragma once

#include <list>

#include "growth/sparse_histograms.h"
#include "support/crew.h"

namespace adagbdt {

class Histograms {
 public:
  // Frees all histograms and makes room for `capacity` of them over the sample's features.
  void reset(const SearchContext& context, int capacity, int threads);
  Histogram acquire();
  void release(Histogram histogram) { free_.push_back(histogram); }

  // Fills in the histogram and the best split of each sibling. Several pairs may be searched at once.
  void search(const Siblings& siblings, const Team& team);
  // The best gain of one dense feature in a node that has been searched.
  double gain_of(int feature, const Siblings::Side& side) const;
  // About what that costs when the smaller one has this many rows.
  double cycles(int rows) const { return dense_cycles(rows) + sparse_.cycles(rows); }
  int merges() const { return merges_; }

 private:
  // One panel's plain sums by column and stored value, over the rows that one thread took.
  struct alignas(64) Sheet {
    Buffer<Pair> bins;
    std::atomic<bool> taken{false};
  };

  double dense_cycles(int rows) const;
  void search_by_panel(const Siblings& siblings, const Team& team, std::vector<Finds>* finds);
  void search_by_stretch(const Siblings& siblings, const Team& team, int stretches,
                         std::vector<Finds>* finds);
  Sheet* blank_sheet(const Panel& panel, int thread);
  void search_column(const Siblings& siblings, int column, const Pair* bins, Finds* finds) const;

  const BinTable* table_ = nullptr;
  const PackedSample* sample_ = nullptr;
  std::vector<size_t> offsets_;  // by feature
  size_t slots_ = 0, stride_ = 0, acquired_ = 0;
  Buffer<Pair> memory_;
  std::vector<Histogram> free_;
  std::vector<std::list<Sheet>> sheets_;  // by thread
  SparseHistograms sparse_;
  alignas(64) std::atomic<int> merges_{0};
};

}  // namespace adagbdt
