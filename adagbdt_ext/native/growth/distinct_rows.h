// Rows with the same bins go the same way at every split, so a tree can be grown on one row for each such
// group.
#pragma once

#include <optional>

#include "growth/bin_table.h"

namespace adagbdt {

struct DistinctRows {
  BinTable table;                 // in the order of their first copies
  std::vector<uint32_t> numbers;  // by row of the whole table: its row in this one
  std::vector<int> copies;        // by row of this one

  double share() const { return static_cast<double>(table.rows) / numbers.size(); }
};

// None if over half the rows are distinct, or a column is sparse. Few rows are read if few repeat.
std::optional<DistinctRows> find_distinct_rows(const BinTable& table, int threads);

}  // namespace adagbdt
