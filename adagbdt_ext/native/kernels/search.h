// The hot loops of the split search.
#pragma once

#include "kernels/dispatch.h"
#include "kernels/pair.h"

namespace adagbdt {

// One node's constants for the threshold scan, in the units of Pair. growth/split_search.cpp derives them.
struct ScanLimits {
  Pair total;
  // The smaller side needs this hessian. Up to `safe_hessian` its real rows may still fall short, and the
  // score is scaled by the chance that they do not.
  int32_t least_hessian, safe_hessian;
  float l1, l2;
};

static inline float chance_per_hessian(const ScanLimits& limits) {
  return 1.f / static_cast<float>(limits.safe_hessian - limits.least_hessian + 1);
}

// What keeps a side's value from its Newton step. Values are multiplied by the node's H + 2 l2.
struct ScanBounds {
  float unsplit;  // the node's value if it stays a leaf
  float largest, low, high;
  float parent, smoothing;  // a side with hessian h moves to `parent` by smoothing / (h + smoothing)
  float direction;          // of the monotone constraint: -1, 0 or 1
};

struct Threshold {
  float score;  // the gain times (H + 2 l2), up to a constant of the node; 0 if no split is allowed
  int bin;      // found only when the score reaches `to_beat`
};

// The most keys that `sort_keys` takes.
constexpr int kMostSortedKeys = 256;

struct SearchKernels {
  // Reads up to 15 entries past the last threshold. `bounds` is null if there are none.
  Threshold (*scan)(const ScanLimits&, const ScanBounds* bounds, const Pair* cumulative, int thresholds,
                    Pair extra_left, bool prefer_last, float to_beat);
  // These two return the number of entries, and need room for 16 past n. The first lists those of the bins 1
  // to n that have enough hessian, each with the key G / (H + smoothing). The second drops most of those that
  // are not among the `ends` lowest or highest. Both keep the bins ascending.
  int (*list_categories)(const Pair* cumulative, int n, int32_t least_hessian, float smoothing, float* keys,
                         int32_t* bins);
  int (*drop_middle)(float* keys, int32_t* bins, int n, int ends);
  // Writes the places of the keys in ascending order, equal ones in their own. No key may be NaN.
  void (*sort_keys)(const float* keys, int n, int32_t* order);
};

inline const SearchKernels& search_kernels() { return chosen_table<SearchKernels>(); }

}  // namespace adagbdt
