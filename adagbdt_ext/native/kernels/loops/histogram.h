// Building histograms.
#pragma once

#include "kernels/kernels.h"
#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

// Unrolled for each column count, so that a one-byte bin costs one load and one add to memory.
template <typename Bin, int kColumns>
void accumulate_panel(const PanelData& panel, const uint32_t* rows, int n, Pair* __restrict histogram) {
  if constexpr (kColumns > 1) {
    if (panel.columns < kColumns) return accumulate_panel<Bin, kColumns - 1>(panel, rows, n, histogram);
  }
  constexpr int kAhead = 24;  // rows between asking for memory and using it
  constexpr size_t kWords = 1 + (kColumns * sizeof(Bin) + 7) / 8;
  const size_t stride = sizeof(Bin) == 1 ? kNarrowStride : panel.stride;
  const uint64_t* words = panel.words;
  const auto fetch = [&](int i) {
    __builtin_prefetch(words + rows[i] * kWords);
    if (8 % kWords != 0) __builtin_prefetch(words + rows[i] * kWords + kWords - 1);
  };
  for (int i = 0; i < lesser(kAhead, n); ++i) fetch(i);
  for (int i = 0; i < n; ++i) {
    fetch(lesser(i + kAhead, n - 1));
    const uint64_t* row = words + rows[i] * kWords;
    const Pair pair = row[0];
#pragma GCC unroll 32
    for (int c = 0; c < kColumns; ++c) {
      Bin bin;
      std::memcpy(&bin, reinterpret_cast<const char*>(row + 1) + c * sizeof bin, sizeof bin);
      (histogram + c * stride)[bin] += pair;
    }
  }
}

void accumulate(const PanelData& panel, const uint32_t* rows, int n, Pair* histogram) {
  if (panel.wide) return accumulate_panel<uint16_t, kWidePanelColumns>(panel, rows, n, histogram);
  accumulate_panel<uint8_t, kNarrowPanelColumns>(panel, rows, n, histogram);
}

// The running sums of the lanes.
inline Vector<Pair> running_sums(Vector<Pair> x) {
  const Vector<Pair> lane = lane_numbers<Pair>();
#pragma GCC unroll 4
  for (Pair by = 1; by < kLanesOf<Pair>; by *= 2)
    x += __builtin_shuffle(Vector<Pair>{}, x, lane + (kLanesOf<Pair> - by));
  return x;
}

Pair cumulate(const Pair* bins, int n, Pair sum, Pair* __restrict out) {
  int i = 0;
  Vector<Pair> carry = splat(sum);
  for (; i + kLanesOf<Pair> <= n; i += kLanesOf<Pair>) {
    const Vector<Pair> x = running_sums(load<Vector<Pair>>(bins + i));
    store(out + i, x + carry);
    carry += __builtin_shuffle(x, splat<Pair>(kLanesOf<Pair> - 1));
  }
  for (sum = carry[0]; i < n; ++i) out[i] = sum += bins[i];
  return sum;
}

void add(Pair* __restrict to, const Pair* from, int n) {
  for (int i = 0; i < n; ++i) to[i] += from[i];
}

void subtract(Pair* __restrict to, const Pair* from, int n) {
  for (int i = 0; i < n; ++i) to[i] -= from[i];
}

}  // namespace
}  // namespace adagbdt
