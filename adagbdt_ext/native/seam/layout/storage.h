// LightGBM's storage of one column of bins.
#pragma once

#include "growth/bin_table.h"
#include "seam/layout/host.h"

namespace adagbdt {

struct Storage {
  // `part` is a feature's place in a multi-valued group, whose features are stored apart, and otherwise -1.
  Storage(const lgb::Dataset& data, int group, int part);

  // The rows whose value is not 0. Sparse storage is not read row by row.
  Entries entries(int rows) const;

  const void* dense;
  uint8_t bits = 0;
  bool sparse = false;
  std::unique_ptr<lgb::BinIterator> iterator;  // if sparse
};

}  // namespace adagbdt
