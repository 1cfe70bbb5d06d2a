#include "kernels/flags.h"

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

int list(FlaggedRows* rows, int n) {
  uint64_t bits[kBlockRows / 64];
  return pack_flags(rows->flag, n, bits) ? set_positions(bits, n, rows->row) : 0;
}

int list_bits(const uint64_t* bits, int first_row, int n, uint32_t* rows) {
  int32_t places[kBlockRows + 16];
  const int count = set_positions(bits, n, places);
  for (int i = 0; i < count; ++i) rows[i] = first_row + places[i];
  return count;
}

}  // namespace

template <>
FlagKernels compiled_table<FlagKernels, KERNEL_SET>() {
  return {list, list_bits};
}

}  // namespace adagbdt
