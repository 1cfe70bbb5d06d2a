// Which columns LightGBM would store together. These are its choices, made on sets of bits.
#pragma once

#include <LightGBM/bin.h>

#include "tables/sample.h"

namespace adagbdt {

struct Bundle {
  std::vector<int> columns;
  bool apart = false;  // "multi-valued": its columns collide too often, so each keeps its own storage
};

struct Footprint {
  int column, nonzeros;
  RowSet rows;  // that count as taken
};

// Takes the sample's rows.
Footprint footprint_of(const LightGBM::BinMapper& mapper, ColumnSample* sample);

// `columns` ascend. `pool_sparse` puts the bundles that stay mostly empty into one.
std::vector<Bundle> find_bundles(const std::vector<Footprint>& columns, int sample_rows, int table_rows,
                                 bool pool_sparse, int threads);

}  // namespace adagbdt
