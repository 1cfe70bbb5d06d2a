// The sample of rows from which edges and bundles are found, a column at a time.
#pragma once

#include <functional>

#include "tables/any_table.h"
#include "tables/tally.h"

namespace adagbdt {

// Some of the sample's rows: a bit for every row, or a list if they are few.
struct RowSet {
  std::vector<uint64_t> bits;
  int size = 0;
  std::vector<int> list = {};

  // Sets their bits in `out`.
  void mark(std::vector<uint64_t>* out) const {
    for (size_t i = 0; i < bits.size(); ++i) (*out)[i] |= bits[i];
    for (const unsigned row : list) (*out)[row / 64] |= uint64_t{1} << row % 64;
  }

  RowSet as_bits(int rows) const {
    RowSet set{std::vector<uint64_t>((rows + 63) / 64), size};
    mark(&set.bits);
    return set;
  }
};

struct ColumnSample {
  int column, rows;
  RowSet nonzero;                               // NaN is not zero
  Tally& tally;                                 // of those rows
  std::function<std::vector<double>()> values;  // of those rows, in their order
};

// Calls body for each column, from several threads. `rows` ascend.
void for_column_samples(const AnyTable& table, const std::vector<int>& rows, int threads,
                        const std::function<void(ColumnSample&)>& body);

}  // namespace adagbdt
