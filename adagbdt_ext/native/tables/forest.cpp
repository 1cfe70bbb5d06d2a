#include "tables/forest.h"

#include <climits>

namespace adagbdt {
namespace {

int most_leaves(const std::vector<TreeView>& trees) {
  int most = 1;
  for (const TreeView& tree : trees) most = std::max(most, tree.leaves);
  return most;
}

}  // namespace

bool Forest::pays(int rows, const std::vector<TreeView>& trees, int threads) {
  // Building costs about as much for a split as one thread's walk of one row through one tree.
  constexpr int kMostLeaves = 8192, kRowsPerTree = 32;
  const int leaves = most_leaves(trees);
  return leaves <= kMostLeaves && rows / threads >= kRowsPerTree + leaves;
}

Forest::Forest(const AnyTable& table, const std::vector<TreeView>& trees, bool flush, int threads)
    : rows_(table.rows),
      threads_(std::min(threads, ceil_div(rows_, kRouteRows))),
      pages_(table, trees, flush, threads),
      routes_(trees.size()) {
  usable_ = pages_.usable() && std::all_of(trees.begin(), trees.end(), std::mem_fn(&TreeView::in_order));
  if (!usable_) return;
  bytes_per_thread_ = (pages_.count() + TreeRoute::most_scratch(most_leaves(trees))) * kRouteRows;
  threads_ = std::clamp(INT_MAX / bytes_per_thread_, 1, threads_);  // the kernel takes offsets as ints
  memory_.reserve(static_cast<size_t>(bytes_per_thread_) * threads_);
  constexpr int kTreesPerTask = 8;
  const auto plan = [&](Block block, int) {
    for (int tree = block.begin; tree < block.begin + block.size; ++tree)
      routes_[tree] = TreeRoute(pages_, trees[tree], tree, memory_.data());
  };
  for_blocks(threads, trees.size(), plan, kTreesPerTask);
}

// compute(k, offset, n, column) gives column k of `out` for a block. Columns are turned a cache line at a
// time.
template <typename T, typename Compute, typename Finish>
void Forest::fill_rows(int width, T* out, const Compute& compute, const Finish& finish) const {
  constexpr int kLine = 64 / sizeof(T);
  for_tasks(threads_, ceil_div(rows_, kRouteRows), [&](int index, int thread) {
    const Block block{index, index * kRouteRows, std::min(kRouteRows, rows_ - index * kRouteRows)};
    const int offset = thread * bytes_per_thread_;
    // A short block is routed with whatever bytes follow it: any byte leads to some leaf.
    pages_.fill(block.begin, block.size, memory_.data() + offset);
    alignas(64) T columns[kLine][kRouteRows + kLine];
    for (int first = 0; first < width; first += kLine) {
      const int count = std::min(kLine, width - first);
      for (int k = 0; k < count; ++k) compute(first + k, offset, block.size, columns[k]);
      T* row = out + static_cast<size_t>(block.begin) * width + first;
      for (int i = 0; i < block.size; ++i, row += width) {
        for (int k = 0; k < count; ++k) row[k] = columns[k][i];
      }
    }
    finish(block);
  });
}

void Forest::sum(int classes, double* out, const std::function<void(Block)>& finish) const {
  const auto sum_class = [&](int class_index, int offset, int n, double* scores) {
    alignas(64) uint16_t slots[kRouteRows];
    std::fill_n(scores, n, 0);
    for (size_t tree = class_index; tree < routes_.size(); tree += classes) {
      routes_[tree].run(offset, slots);
      kernels().add_scores(slots, routes_[tree].wide(), routes_[tree].values(), n, scores);
    }
  };
  fill_rows(classes, out, sum_class, finish);
}

void Forest::find_leaves(int32_t* out) const {
  const auto number = [&](int tree, int offset, int n, int32_t* leaves) {
    alignas(64) uint16_t slots[kRouteRows];
    const TreeRoute& route = routes_[tree];
    route.run(offset, slots);
    const auto translate = [&, leaf_at = route.leaves()](const auto* slot) {
      for (int i = 0; i < n; ++i) leaves[i] = leaf_at[slot[i]];
    };
    route.wide() ? translate(slots) : translate(reinterpret_cast<const uint8_t*>(slots));
  };
  fill_rows(routes_.size(), out, number, [](Block) {});
}

}  // namespace adagbdt
