// The hot loop of the split search.
#pragma once

#include "kernels/dispatch.h"
#include "kernels/pair.h"

namespace adagbdt {

// One node's constants for the threshold scan, in the units of Pair.
struct ScanLimits {
  Pair total;
  int32_t least_hessian;
  float l1, l2;
};

struct Threshold {
  float score;  // the gain times (H + 2 l2), up to a constant of the node; 0 if no split is allowed
  int bin;      // found only when the score reaches `to_beat`
};

struct SearchKernels {
  Threshold (*scan)(const ScanLimits&, const Pair* cumulative, int thresholds, Pair extra_left,
                    bool prefer_last, float to_beat);
};

inline const SearchKernels& search_kernels() { return chosen_table<SearchKernels>(); }

}  // namespace adagbdt
