#include "kernels/flags.h"

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

int list(FlaggedRows* rows, int n) {
  uint64_t bits[kBlockRows / 64];
  return pack_flags(rows->flag, n, bits) ? set_positions(bits, n, rows->row) : 0;
}

}  // namespace

template <>
FlagKernels compiled_table<FlagKernels, KERNEL_SET>() {
  return {list};
}

}  // namespace adagbdt
