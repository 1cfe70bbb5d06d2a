#include "tables/sparse_table.h"

#include <utility>

#include "support/parallel.h"

namespace adagbdt {

bool SparseTable::well_formed(int threads) const {
  std::atomic<bool> sound{true};
  std::vector<std::vector<int>> last_rows(threads);  // by column, for rows that are not sorted
  for_blocks(threads, rows, [&](Block block, int thread) {
    for (int row = block.begin; row < block.begin + block.size; ++row) {
      const int32_t *first = indices + starts[row], *end = indices + starts[row + 1];
      if (first >= end) continue;
      if (std::adjacent_find(first, end, std::greater_equal<>()) == end && *first >= 0 && end[-1] < columns)
        continue;
      last_rows[thread].resize(columns, -1);
      for (; first != end; ++first) {
        if (*first < 0 || *first >= columns || std::exchange(last_rows[thread][*first], row) == row)
          sound = false;
      }
    }
  });
  return sound;
}

}  // namespace adagbdt
