// Each header in kernels/ declares a table of hot loops. Its file in kernels/loops/ is compiled once for each
// instruction set, and one set is chosen at run time. Unless a kernel says otherwise, `n` is at most
// kBlockRows and pointers are to the block's first row.
//
// All but the table has internal linkage in those files, and they use no standard template: a shared symbol
// could carry wide instructions into code that runs on a CPU without them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/block.h"

namespace adagbdt {

// On Arm, `portable` uses NEON. `avx512bw` is for Skylake and Cascade Lake, which lack AVX-512's byte
// shuffles.
enum class KernelSet { portable, avx2, avx512bw, avx512 };

// The widest set that the CPU runs, or the one that ADAGBDT_KERNELS names.
KernelSet kernel_set();
const char* name_of(KernelSet set);

// A file in kernels/loops/ defines this for its table, with KERNEL_SET as the set.
template <typename Table, KernelSet>
Table compiled_table();

template <typename Table>
Table table_for([[maybe_unused]] KernelSet set) {
#if defined(__x86_64__)
#if !defined(WITHOUT_AVX512)
  if (set == KernelSet::avx512) return compiled_table<Table, KernelSet::avx512>();
  if (set == KernelSet::avx512bw) return compiled_table<Table, KernelSet::avx512bw>();
#endif
  if (set == KernelSet::avx2) return compiled_table<Table, KernelSet::avx2>();
#endif
  return compiled_table<Table, KernelSet::portable>();
}

template <typename Table>
const Table& chosen_table() {
  static const Table table = table_for<Table>(kernel_set());
  return table;
}

// The sets that this CPU runs are those up to this one.
KernelSet widest_kernel_set();

}  // namespace adagbdt
