// Ordering a node's categories by their keys.
#pragma once

#include "kernels/loops/simd.h"
#include "kernels/search.h"

namespace adagbdt {
namespace {

constexpr int kLanes = 16;  // the search's loops are padded to this many, which spares them a remainder

// Counts the keys before each one. That is quadratic, but has no branch to mispredict.
void sort_keys(const float* keys, int n, int32_t* order) {
  int32_t ordered[kMostSortedKeys + kLanes];  // integers that order as the floats do
  for (int i = 0; i < n; ++i) {
    const auto bits = bit_cast<int32_t>(keys[i]);
    ordered[i] = bits < 0 ? INT32_MIN - bits : bits;
  }
  std::memset(ordered + n, 0, kLanes * sizeof *ordered);
  for (int first = 0; first < n; first += kLanes) {
    const int32_t* own = ordered + first;
    int32_t ranks[kLanes] = {};
    const auto count = [&](int begin, int end, auto precedes) {
      for (int other = begin; other < end; ++other) {
#pragma omp simd
        for (int i = 0; i < kLanes; ++i) ranks[i] += precedes(other, i);
      }
    };
    const int end = lesser(n, first + kLanes);
    count(0, first, [&](int other, int i) { return ordered[other] <= own[i]; });
    count(first, end, [&](int other, int i) { return ordered[other] < own[i] + (other < first + i); });
    count(end, n, [&](int other, int i) { return ordered[other] < own[i]; });
    for (int i = first; i < end; ++i) order[ranks[i - first]] = i;
  }
}

// Closes up the entries whose lanes have their bit set in chosen(first of the lanes), and returns their
// count.
template <typename Chosen>
int keep_entries(float* keys, int32_t* bins, int n, const Chosen& chosen) {
  int count = 0;
  for (int i = 0; i < n; i += kWordLanes) {
    const unsigned mask = chosen(i) & ~(~0u << lesser(kWordLanes, n - i));
    store_chosen(keys + count, load<Words>(keys + i), mask);
    count += store_chosen(bins + count, load<Words>(bins + i) & INT32_MAX, mask);
  }
  return count;
}

int list_categories(const Pair* cumulative, int n, int32_t least_hessian, float smoothing,
                    float* __restrict keys, int32_t* __restrict bins) {
  for (int i = 0; i < n; ++i) {
    const Pair sums = cumulative[i + 1] - cumulative[i];
    keys[i] = static_cast<float>(gradient_of(sums)) / (static_cast<float>(hessian_of(sums)) + smoothing);
    bins[i] = (i + 1) | (hessian_of(sums) >= least_hessian ? INT32_MIN : 0);
  }
  return keep_entries(keys, bins, n, [=](int i) { return top_bits(load<Words>(bins + i)); });
}

// The keys are dealt into twice as many groups as one end has places. Half the groups' lowest keys are enough
// to fill that end, so no key above their median is in it. About 1.4 keys per place are left.
int drop_middle(float* keys, int32_t* bins, int n, int ends) {
  const int groups = (2 * ends + kLanes - 1) & -kLanes;
  if (groups > kMostSortedKeys || n < 3 * groups) return n;
  using Keys = Vector<float>;
  float lowest[kMostSortedKeys], highest[kMostSortedKeys];
  for (int first = 0; first < groups; first += kWordLanes) {
    Keys low = load<Keys>(keys + first), high = low;
    for (int i = first + groups; i + kWordLanes <= n; i += groups)
      low = lesser(low, load<Keys>(keys + i)), high = greater(high, load<Keys>(keys + i));
    store(lowest + first, low), store(highest + first, high);
  }
  int32_t order[kMostSortedKeys];
  sort_keys(lowest, groups, order);
  const float low = lowest[order[ends - 1]];
  sort_keys(highest, groups, order);
  const float high = highest[order[groups - ends]];
  return keep_entries(keys, bins, n, [=](int i) {
    return top_bits(Words((load<Keys>(keys + i) <= low) | (load<Keys>(keys + i) >= high)));
  });
}

}  // namespace
}  // namespace adagbdt
