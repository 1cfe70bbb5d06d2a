#pragma once

#include "seam/layout/host.h"
#include "tables/table.h"

namespace adagbdt {

// Bins the table into a Dataset from dataset_design.h. False if a column has more bins than a Binner has
// codes.
bool fill_dataset(const Table& table, int threads, lgb::Dataset* dataset);

}  // namespace adagbdt
