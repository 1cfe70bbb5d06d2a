// LightGBM's bins for one column, found from a tally where BinMapper::FindBin would sort the sample.
#pragma once

#include "seam/layout/host.h"
#include "tables/binner.h"
#include "tables/sample.h"

namespace adagbdt {

struct BinSettings {
  const lgb::Config& config;
  bool categorical;
  int max_bin;
  int least_per_side;  // of some split, or the column is dropped
  const std::vector<double>& forced_edges;
};

// Alters the sample's tally.
std::unique_ptr<lgb::BinMapper> find_bins(const BinSettings& settings, ColumnSample* sample);

// Its codes are the mapper's bins.
Binner binner_like(const lgb::BinMapper& mapper, bool floats);

}  // namespace adagbdt
