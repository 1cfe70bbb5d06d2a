#pragma once

#include <cstdint>

namespace adagbdt {

// One class's derivatives of the loss on this worker's rows.
struct Gradients {
  const float *g, *h;
  int rows;
  const uint64_t* bag = nullptr;  // one bit per row, set for those that count for the tree; null if all do

  bool in_bag(int row) const { return !bag || (bag[row / 64] >> (row % 64) & 1); }
};

}  // namespace adagbdt
