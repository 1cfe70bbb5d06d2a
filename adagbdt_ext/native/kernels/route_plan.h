// Ordering a tree's steps for the route kernel.
#pragma once

#include <vector>

#include "kernels/kernels.h"

namespace adagbdt {

// Orders the steps depth first and joins them into branches, which are about twice as fast. The result points
// to `steps`.
std::vector<PlannedStep> plan_route(const std::vector<Step>& steps);

}  // namespace adagbdt
