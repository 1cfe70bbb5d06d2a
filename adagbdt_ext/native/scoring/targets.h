// What objectives and metrics compare the scores with.
#pragma once

#include <numeric>

#include "support/parallel.h"

namespace adagbdt {

struct Targets {
  const float* label;
  const float* weight;  // null if all are 1
  int rows;

  const float* weights_from(int row) const { return weight ? weight + row : nullptr; }
};

// The sum of body(block) over the rows, the same at any thread count.
template <typename Body>
auto sum_over_blocks(int threads, int rows, const Body& body, int block_rows = kBlockRows) {
  using Sum = decltype(body(Block{}));
  std::vector<Sum> sums(ceil_div(rows, block_rows));
  for_blocks(threads, rows, [&](Block block, int) { sums[block.index] = body(block); }, block_rows);
  return std::accumulate(sums.begin(), sums.end(), Sum{});
}

}  // namespace adagbdt
