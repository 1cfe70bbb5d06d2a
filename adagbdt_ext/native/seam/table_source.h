// A table as adagbdt_ext/tables/layout.py describes it, which mirrors these structs.
#pragma once

#include <optional>

#include "tables/any_table.h"

struct ArrowArrayStream;

namespace adagbdt {

// Columns of one type in one array.
struct TablePart {
  const char* data;
  int64_t row_stride, column_stride;
  CellType type;
  Nulls nulls;
  const uint8_t* mask;
  int64_t columns;
  const int64_t* places;  // in the table; null for 0, 1, 2...
};

struct TableSource {
  int32_t rows, columns, rounded, part_count;
  const TablePart* parts;
  ArrowArrayStream* stream;   // instead of parts
  const SparseTable* sparse;  // instead of either

  bool is_array() const { return part_count == 1 && !parts->places; }
};

// Nothing for an Arrow stream that fails, or whose columns are not laid out as its batches are.
std::optional<Table> open_table(const TableSource& source);

// An array, with its rows as columns.
Table open_turned(const TableSource& array);

}  // namespace adagbdt
