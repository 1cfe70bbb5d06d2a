// A Dataset's bins as a BinTable.
#pragma once

#include "seam/training_data.h"

namespace adagbdt {

// The most values of a column.
constexpr int kNarrowValues = 1 << 8, kWideValues = 1 << 16;

inline int stored_bins(const lgb::BinMapper& mapper) {
  return mapper.num_bin() - (mapper.GetMostFreqBin() == 0);
}

// A dense column for each of LightGBM's, which is borrowed where it can be.
BinTable bundled_table(const TrainingData& data);
// A column for each feature, which is sparse unless many rows are outside its commonest bin.
BinTable unbundled_table(const TrainingData& data);

}  // namespace adagbdt
