// A user's CSR matrix, read where it lies.
#pragma once

#include <cstdint>

namespace adagbdt {

// adagbdt_ext/tables/layout.py mirrors this.
struct SparseTable {
  int32_t rows, columns;
  int32_t doubles;   // or floats
  int32_t from_csc;  // LightGBM reads that form a little differently
  const int64_t* starts;
  const int32_t* indices;
  const void* values;

  // Calls body(column, value) for each stored value, in the stored order.
  template <typename Body>
  void for_entries(int row, const Body& body) const {
    for (int64_t i = starts[row], end = starts[row + 1]; i < end; ++i)
      body(indices[i],
           doubles ? static_cast<const double*>(values)[i] : static_cast<const float*>(values)[i]);
  }

  // Whether no row names a column twice, or one that does not exist.
  bool well_formed(int threads) const;
};

}  // namespace adagbdt
