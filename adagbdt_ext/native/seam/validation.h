// Scores validation sets by vector routing. LightGBM's row-by-row walk would cost more than the training.
#pragma once

#include "seam/layout/validation.h"

namespace adagbdt {

// Null if the data is better left to LightGBM.
TreeScorer fast_scorer(const lgb::Dataset& validation);

}  // namespace adagbdt
