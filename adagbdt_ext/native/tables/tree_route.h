// One tree, on masks of rows. A step takes all the rows of a block through one split. That is wasted on the
// splits of a large tree that few rows reach, so only its top has steps, and the rows walk on from its exits.
#pragma once

#include "tables/pages.h"

namespace adagbdt {

class TreeRoute {
 public:
  static constexpr int kMostLeaves = UINT16_MAX + 1;

  // What planning needs. A thread keeps it from tree to tree.
  struct Scratch {
    struct Node {
      int first, exits;
    };
    Buffer<Node> nodes;
    Buffer<int> top;
  };

  TreeRoute() = default;
  // The tree is in order.
  TreeRoute(Pages* pages, const TreeView& tree, int index, Scratch* scratch);

  // The masks that `run` needs after those of the pages.
  size_t scratch() const { return own_masks_ + exits_.size() + kBorderOverrun; }
  // Finds the slots of n rows, with room for kMaskRows. A slot stands for a leaf.
  void run(const uint8_t* pages, RowMask* masks, int n, uint16_t* slots) const;

  int leaf(int slot) const { return walks() ? slot : ~exits_[slot]; }
  const double* values() const { return walks() ? leaf_values_ : exit_values_.data(); }

 private:
  bool walks() const { return exit_values_.empty(); }

  int first_mask_ = 0, own_masks_ = 0;  // one for each categorical split
  std::vector<Pages::Set> sets_;
  MaskedTree tree_{};
  const double* leaf_values_ = nullptr;
  std::vector<BorderStep> steps_;
  std::vector<int> exits_;           // by rank, as children are numbered
  std::vector<double> exit_values_;  // if all exits are leaves
};

}  // namespace adagbdt
