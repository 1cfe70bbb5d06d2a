#include "kernels/loops/histogram.h"
#include "kernels/loops/pack.h"
#include "kernels/loops/partition.h"
#include "kernels/loops/route.h"

namespace adagbdt {

template <>
Kernels compiled_table<Kernels, KERNEL_SET>() {
  return {quantise, list_rows, compress,   fill_panel, pick_rows,   accumulate, cumulate,  add,
          subtract, test_rows, split_rows, route,      find_leaves, sum_leaves, add_scores};
}

}  // namespace adagbdt
