// LightGBM's parameters in the engine's terms, and which of them each path can honour.
#pragma once

#include "engine/request.h"
#include "seam/training_data.h"

namespace adagbdt {

Settings settings_of(const lgb::Config& config, const TrainingData& data);

// The option, if any, under which LightGBM must grow each tree on every row; null otherwise.
const char* option_needing_all_rows(const lgb::Config& config);

}  // namespace adagbdt
