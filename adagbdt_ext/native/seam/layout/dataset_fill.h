#pragma once

#include "seam/layout/host.h"
#include "tables/any_table.h"

namespace adagbdt {

// Bins the table into a Dataset from dataset_design.h. False if a column has more bins than a Binner has
// codes.
bool fill_dataset(const AnyTable& table, int threads, lgb::Dataset* dataset);
// Its work on a sparse table, once the Dataset has room.
void fill_sparse(const SparseTable& table, int threads, lgb::Dataset* dataset);

// Where one feature's bins go. A bin is stored as bin + offset, and the commonest is not stored at all.
struct BinStore {
  using Entry = std::pair<int, uint16_t>;  // a row, and what is stored for it
  using Run = std::pair<const Entry*, const Entry*>;

  BinStore(const lgb::Dataset& data, int feature);
  // Rows ascend through the runs.
  void load_sparse(const std::vector<Run>& runs) const;

  const lgb::BinMapper* mapper;
  lgb::Bin* bin;
  int common, offset;
  uint8_t bits = 0;
  bool sparse = false;
};

}  // namespace adagbdt
