// The passes over all rows that bagging and quantized gradients add.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

// LightGBM gives each run of this many rows a random generator of its own.
constexpr int kBagRows = 1024;

struct RowKernels {
  // Sets the bits of the rows whose next stock_number is below their limit: `positive_limit` if there are
  // labels and theirs is above zero. Advances the generator, and returns how many. `n` is at most kBagRows.
  int (*draw_bag)(uint32_t* generator, const float* label, int limit, int positive_limit, int n,
                  uint64_t* bits);
  // Copies leaf numbers, with `spare` for the rows whose bit is not set. Overruns both by up to 15.
  void (*replace_unset)(const void* leaves, bool wide, const uint64_t* bits, int n, int spare, uint16_t* out);

  float (*largest_magnitude)(const float* values, int n);
  // Rounds to multiples of `step`: at random and without bias, or to the nearest if there is no key.
  void (*round_to_steps)(const float* values, float step, const uint64_t* key, int first_row, int n,
                         float* out);
};

inline const RowKernels& row_kernels() { return chosen_table<RowKernels>(); }

}  // namespace adagbdt
