// One tree as steps of the routing kernel, on pages.
// Rows move between slots, each of which ends as a leaf. Routing is fastest when a slot is one byte, so a
// larger tree is cut into pieces, and each piece starts from the slots that the piece above it left.
#pragma once

#include "tables/pages.h"

namespace adagbdt {

class TreeRoute {
 public:
  // The pages that a tree needs as scratch, after those of the table.
  static int most_scratch(int leaves);

  TreeRoute() = default;
  // The tree is in order. `memory` is where thread 0 keeps its pages.
  TreeRoute(const Pages& pages, const TreeView& tree, int index, uint8_t* memory);

  // Finds the slots of kRouteRows rows, whose pages lie `offset` beyond those of thread 0.
  void run(int offset, void* slots) const;

  bool wide() const { return pieces_.size() > 1; }  // two bytes a slot
  const int* leaves() const { return leaves_.data(); }
  const double* values() const { return values_.data(); }

 private:
  // Steps that leave their slots in a scratch page.
  struct Pass {
    int page;
    std::vector<Step> steps;
  };
  Step step(const Rule& rule, int from, int to) const;
  Rule category_rule(int first_set, int end_set);

  uint8_t* memory_ = nullptr;
  int next_page_ = 0;
  std::vector<Pages::Set> sets_;
  std::vector<Pass> unions_, pieces_;  // a union marks the rows of a category set that spans several pages
  std::vector<int> leaves_;            // by slot
  std::vector<double> values_;
};

}  // namespace adagbdt
