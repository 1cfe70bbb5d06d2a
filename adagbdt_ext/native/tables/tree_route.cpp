#include "tables/tree_route.h"

#include <cstring>

namespace adagbdt {
namespace {

// Lists the splits that get a step, level by level, so that no step waits for the one before.
int choose_top(const TreeView& tree, int* top) {
  // A step costs as much as walking two rows of a block, and starting to walk as much as a few hundred steps.
  constexpr int kRowsPerStep = 2, kLargestWhole = 768, kMostSteps = 1024;
  if (tree.leaves == 1) return 0;
  const int least_rows = tree.leaves <= kLargestWhole ? INT32_MIN : tree.rows[0] / (kMaskRows / kRowsPerStep);
  int count = 1;
  top[0] = 0;
  for (int i = 0; i < count && count <= kMostSteps; ++i) {
    for (const int child : {tree.left[top[i]], tree.right[top[i]]}) {
      top[count] = child;
      count += (child >= 0) & (tree.rows[std::max(child, 0)] >= least_rows);
    }
  }
  return count;
}

}  // namespace

TreeRoute::TreeRoute(Pages* pages, const TreeView& tree, int index, Scratch* scratch)
    : first_mask_(pages->masks()), leaf_values_(tree.leaf_value) {
  tree_ = {tree.left, tree.right, pages->assign_masks(index, &sets_, &own_masks_)};
  int* const top = scratch->top.reserve(tree.leaves);
  const int count = choose_top(tree, top);
  Scratch::Node* const nodes =
      scratch->nodes.reserve(2 * tree.leaves) + tree.leaves;  // indexed as children are
  for (int i = 0; i < count; ++i) nodes[tree.left[top[i]]].exits = nodes[tree.right[top[i]]].exits = 1;
  for (int i = count; i-- > 0;)
    nodes[top[i]].exits = nodes[tree.left[top[i]]].exits + nodes[tree.right[top[i]]].exits;
  nodes[0].first = 0;
  steps_.resize(count), exits_.resize(count + 1, ~0);
  for (int i = 0; i < count; ++i) {
    const int split = top[i], left = tree.left[split], right = tree.right[split];
    const uint16_t first = nodes[split].first, border = first + nodes[left].exits,
                   end = first + nodes[split].exits;
    nodes[left].first = first, nodes[right].first = border;
    exits_[first] = left, exits_[border] = right;  // until a step below replaces them
    steps_[i] = {static_cast<uint32_t>(tree_.rights[split]), first, border, end};
  }
  if (count < tree.leaves - 1) return;
  exit_values_.resize(tree.leaves);
  for (int rank = 0; rank < tree.leaves; ++rank) exit_values_[rank] = tree.leaf_value[~exits_[rank]];
}

void TreeRoute::run(const uint8_t* pages, RowMask* masks, int n, uint16_t* slots) const {
  const PredictionKernels& kernels = prediction_kernels();
  std::memset(masks + first_mask_, 0xff, own_masks_ * sizeof(RowMask));
  for (const Pages::Set& set : sets_)
    kernels.clear_listed(pages + size_t{kMaskRows} * set.page, set.bits.data(), masks + set.mask);
  kernels.rank_exits(steps_.data(), steps_.size(), masks, masks + first_mask_ + own_masks_, slots);
  if (walks()) kernels.walk(tree_, exits_.data(), masks, n, slots);
}

}  // namespace adagbdt
