// A table's sparse columns row by row, each entry as the histogram slot that it adds to.
#pragma once

#include <array>

#include "growth/bin_table.h"
#include "kernels/strips.h"

namespace adagbdt {

// Features of about as many bins. A lane's first line is for its column's highest value.
struct Strip {
  int first_line = 0, height = 0;
  int size = 0;
  std::array<int, kStripLanes> features{};
  // The lanes whose first few lines are just the right sides of their thresholds.
  uint16_t ordered = 0;
};

// Some of the strips, with their part of every row. A shard is one thread's task, so no sums are merged.
struct Shard {
  std::vector<Strip> strips;
  int lines = 0;
  size_t entries = 0;
  std::vector<size_t> starts;  // by row
  Buffer<uint32_t> slots;
};

std::vector<Shard> shard_sparse_columns(const BinTable& table, int threads);

}  // namespace adagbdt
