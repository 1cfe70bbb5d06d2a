// The sample of rows from which edges and bundles are found, a column at a time.
#pragma once

#include <functional>

#include "tables/table.h"
#include "tables/tally.h"

namespace adagbdt {

// Some of the sample's rows.
struct RowSet {
  std::vector<uint64_t> bits;
  int size = 0;
};

struct ColumnSample {
  int column, rows;
  RowSet nonzero;                               // NaN is not zero
  Tally& tally;                                 // of those rows
  std::function<std::vector<double>()> values;  // of those rows, in their order
};

// Calls body for each column, from several threads. `rows` ascend.
void for_column_samples(const Table& table, const std::vector<int>& rows, int threads,
                        const std::function<void(ColumnSample&)>& body);

}  // namespace adagbdt
