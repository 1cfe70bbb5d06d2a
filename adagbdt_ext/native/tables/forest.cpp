#include "tables/forest.h"

#include "kernels/kernels.h"

namespace adagbdt {

bool Forest::pays(int rows, const std::vector<TreeView>& trees, int threads) {
  // For each tree, building costs as much as walking kRowsPerTree rows, and one for kSplitsPerRow splits.
  constexpr int kRowsPerTree = 96, kSplitsPerRow = 8;
  int leaves = 1;
  for (const TreeView& tree : trees) leaves = std::max(leaves, tree.leaves);
  return leaves <= TreeRoute::kMostLeaves && rows / threads >= kRowsPerTree + leaves / kSplitsPerRow;
}

Forest::Forest(const AnyTable& table, const std::vector<TreeView>& trees, bool flush, int threads)
    : rows_(table.rows), threads_(threads), pages_(table, trees, flush, threads), routes_(trees.size()) {
  std::atomic<bool> usable{pages_.usable()};
  std::vector<TreeRoute::Scratch> scratch(threads);
  const auto plan = [&](Block tree, int thread) {
    if (!trees[tree.index].in_order()) usable = false;
    if (usable) routes_[tree.index] = TreeRoute(&pages_, trees[tree.index], tree.index, &scratch[thread]);
  };
  for_blocks(threads, trees.size(), plan, 1);
  usable_ = usable;
}

// compute(k, slots_in, n, column) gives column k of `out` for a block. Columns are turned a cache line at a
// time.
template <typename T, typename Compute, typename Finish>
void Forest::fill_rows(int width, T* out, const Compute& compute, const Finish& finish) const {
  constexpr int kLine = 64 / sizeof(T);
  constexpr size_t kMostBytes = size_t{1} << 30;  // of all threads together
  size_t scratch = 0;
  for (const TreeRoute& route : routes_) scratch = std::max(scratch, route.scratch());
  const size_t all_masks = pages_.masks() + scratch, page_masks = size_t{8} * pages_.count();
  const size_t each = all_masks + page_masks + 1;
  const int blocks = ceil_div(rows_, kMaskRows);
  const int threads = std::clamp<size_t>(kMostBytes / sizeof(RowMask) / each, 1, std::min(threads_, blocks));
  Buffer<RowMask> memory;
  memory.reserve(each * threads);
  for_tasks(threads, blocks, [&](int index, int thread) {
    const Block block{index, index * kMaskRows, std::min(kMaskRows, rows_ - index * kMaskRows)};
    RowMask* const masks = memory.data() + thread * each;
    auto* const pages = reinterpret_cast<uint8_t*>(masks + all_masks);
    // A short block is routed with whatever bytes follow it: any byte leads to some leaf.
    pages_.fill(block.begin, block.size, pages, masks);
    alignas(64) uint16_t slots[kMaskRows];
    const auto slots_in = [&](int tree) { return routes_[tree].run(pages, masks, block.size, slots), slots; };
    alignas(64) T columns[kLine][kMaskRows + kLine];
    for (int first = 0; first < width; first += kLine) {
      const int count = std::min(kLine, width - first);
      for (int k = 0; k < count; ++k) compute(first + k, slots_in, block.size, columns[k]);
      T* row = out + static_cast<size_t>(block.begin) * width + first;
      for (int i = 0; i < block.size; ++i, row += width) {
        for (int k = 0; k < count; ++k) row[k] = columns[k][i];
      }
    }
    finish(block);
  });
}

void Forest::sum(int classes, double* out, const std::function<void(Block)>& finish) const {
  const auto sum_class = [&](int class_index, const auto& slots_in, int n, double* scores) {
    std::fill_n(scores, n, 0);
    for (size_t tree = class_index; tree < routes_.size(); tree += classes)
      kernels().add_scores(slots_in(tree), true, routes_[tree].values(), n, scores);
  };
  fill_rows(classes, out, sum_class, finish);
}

void Forest::find_leaves(int32_t* out) const {
  const auto number = [&](int tree, const auto& slots_in, int n, int32_t* leaves) {
    const uint16_t* slots = slots_in(tree);
    for (int i = 0; i < n; ++i) leaves[i] = routes_[tree].leaf(slots[i]);
  };
  fill_rows(routes_.size(), out, number, [](Block) {});
}

}  // namespace adagbdt
