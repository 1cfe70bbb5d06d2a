// A table as LightGBM's trees take it: doubles, row by row.
#pragma once

#include <functional>

#include "support/parallel.h"
#include "tables/table.h"

namespace adagbdt {

struct PlainRows {
  static constexpr int kMostRows = 64;

  const Table& table;
  bool turned;  // the table's columns are the rows
  bool flush;   // values within kNearZero count as 0

  // Calls body(block, values) with up to kMostRows at a time.
  void for_each_block(int threads, const std::function<void(Block, const double*)>& body) const;
};

}  // namespace adagbdt
