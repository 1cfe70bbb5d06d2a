// The unit of all histograms.
#pragma once

#include <cstdint>

namespace adagbdt {

// A gradient (high half, signed) and a hessian (low half, not negative) in fixed point: one add sums both.
using Pair = uint64_t;
static inline int32_t gradient_of(Pair pair) { return static_cast<int32_t>(pair >> 32); }
static inline int32_t hessian_of(Pair pair) { return static_cast<int32_t>(pair); }

}  // namespace adagbdt
