// Leaf-wise growth on a packed sample.
#pragma once

#include "growth/histograms.h"
#include "growth/partition.h"
#include "growth/schedule.h"

namespace adagbdt {

// A tree is one parallel region. Each node is expanded by one thread, ahead of its turn if need be, and
// threads without a node help with the large ones. All sums are integers, so the tree does not depend on who
// did what.
class Grower {
 public:
  Shape grow(const SearchContext& context, int threads);

  // How the last tree's work was spread.
  struct Tally {
    int expansions = 0;  // more than the tree needed, if threads looked ahead in vain
    int joins = 0;       // of a thread that helped with another's node
    int merges = 0;      // searches that added up the sums of several threads
  };
  const Tally& tally() const { return tally_; }

 private:
  class Growth;

  // Memory that is reused from tree to tree.
  Partition partition_;
  Histograms histograms_;
  Tally tally_;
};

}  // namespace adagbdt
