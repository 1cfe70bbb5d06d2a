// The hot loops of histograms on sparse columns. A strip holds the histograms of 16 features side by side, a
// line for each bin, so that one pass down it scans them all. Masks have a bit for each of its lanes.
#pragma once

#include "kernels/search.h"

namespace adagbdt {

constexpr int kStripLanes = 16;

struct alignas(64) Line {
  Pair lanes[kStripLanes];
};

struct Sifted {
  uint16_t useful, contending;
};

struct StripKernels {
  // Adds each row's pair to its slots, which are slots[starts[row]] up to slots[starts[row + 1]].
  void (*accumulate)(const size_t* starts, const uint32_t* slots, const Pair* pairs, const uint32_t* rows,
                     int any_n, Pair* sheet);
  // The lanes whose hessians sum to `least` or more.
  uint16_t (*heavy)(const Line* lines, int height, int32_t least);
  // Scores, as a scan without bounds or L1 does, the splits that take a lane's first few lines from the rest
  // of the node. Reports the lanes whose best score is above each of the two marks.
  Sifted (*sift)(const ScanLimits&, const Line* lines, int height, float useful, float contending);
};

inline const StripKernels& strip_kernels() { return chosen_table<StripKernels>(); }

}  // namespace adagbdt
