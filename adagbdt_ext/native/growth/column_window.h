// A stretch of a sparse column in dense form, for the kernels that test rows.
#pragma once

#include "growth/bin_table.h"

namespace adagbdt {

// Its memory is zero between uses, so a use costs only the entries in the stretch.
class ColumnWindow {
 public:
  // The result is indexed by the table's row numbers, and holds rows `begin` to `end` until the next call.
  ColumnData open(const Column& column, int begin, int end);

 private:
  Buffer<uint8_t> memory_;
  size_t zeroed_ = 0;
  // What it holds now.
  const Column* column_ = nullptr;
  int begin_ = 0, end_ = 0;
  Entries::const_iterator first_{}, last_{};
};

}  // namespace adagbdt
