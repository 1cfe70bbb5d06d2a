// Ordering a tree's steps for the route kernel.
#pragma once

#include <vector>

#include "kernels/kernels.h"

namespace adagbdt {

// Reorders the steps depth first and joins them into branches. Rows reach the same leaves, about twice as
// fast.
void plan_route(std::vector<Step>* steps);

}  // namespace adagbdt
