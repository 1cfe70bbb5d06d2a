// A Dataset with its bins and bundles chosen, and with room for just one row. fill_dataset gives it the rest.
#pragma once

#include "seam/layout/host.h"
#include "tables/any_table.h"

namespace adagbdt {

// Both return null where LightGBM should do the work: for linear trees, GPUs and clusters, and wherever it
// has a complaint to make.
std::unique_ptr<lgb::Dataset> design_dataset(const AnyTable& table, const lgb::Config& config, int threads);
std::unique_ptr<lgb::Dataset> design_like(const AnyTable& table, const lgb::Dataset& reference);

}  // namespace adagbdt
