// Restores monotone constraints where bounds passed down the tree cannot keep them: under LightGBM's
// intermediate and advanced methods on a sample, and after the step guard.
#pragma once

#include "growth/bin_table.h"

namespace adagbdt {

// Moves the leaf values as little as the constraints need; values that already obey them are not changed.
// `direction` (-1, 0 or 1) is by feature.
void enforce_monotone(const Shape& shape, const std::vector<int>& direction,
                      const std::vector<Feature>& features, const std::vector<double>& weights,
                      std::vector<double>* values);

}  // namespace adagbdt
