// Picks rows by a flag. A plain loop that appends without branching waits for each store's address.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

struct FlaggedRows {
  uint8_t flag[kBlockRows];      // 0 or 1
  int32_t row[kBlockRows + 16];  // with room for a vector to overrun
};

struct FlagKernels {
  // Lists the flagged ones among the first n rows, and returns their count.
  int (*list)(FlaggedRows*, int n);
  // Lists the rows that have their bit set, without overrunning, and returns their count.
  int (*list_bits)(const uint64_t* bits, int first_row, int n, uint32_t* rows);
};

inline const FlagKernels& flag_kernels() { return chosen_table<FlagKernels>(); }

}  // namespace adagbdt
