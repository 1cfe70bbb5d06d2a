#pragma once

#include "tables/sparse_table.h"
#include "tables/table.h"

namespace adagbdt {

// A dense table or a sparse one.
struct AnyTable {
  AnyTable(const Table& table) : dense(&table), rows(table.rows()), columns(table.columns()) {}
  AnyTable(const SparseTable& table) : sparse(&table), rows(table.rows), columns(table.columns) {}

  bool fits_floats(int column) const { return dense && dense->fits_floats(column); }

  const Table* dense = nullptr;
  const SparseTable* sparse = nullptr;
  int rows, columns;
};

}  // namespace adagbdt
