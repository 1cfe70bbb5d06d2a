// Building histograms.
#pragma once

#include "kernels/kernels.h"
#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

// Unrolled for each column count, so that a bin costs one add to memory and little else.
template <typename Bin, int kColumns>
void accumulate_panel(const PanelData& panel, const Pair* pairs, const uint32_t* rows, int n,
                      Pair* __restrict histogram) {
  if constexpr (kColumns > 1) {
    if (panel.columns < kColumns)
      return accumulate_panel<Bin, kColumns - 1>(panel, pairs, rows, n, histogram);
  }
  // Rows between asking for memory and using it. The cores with narrower vectors hold fewer such requests.
  constexpr int kAhead = kVectorBytes == 64 ? 24 + 768 / (kColumns + 2) : 12 + 192 / (kColumns + 2);
  constexpr size_t kWords = (kColumns * sizeof(Bin) + 7) / 8;
  constexpr int kPerLoad = sizeof(uint32_t) / sizeof(Bin);
  const size_t stride = sizeof(Bin) == 1 ? kNarrowStride : panel.stride;
  const uint64_t* words = panel.words;
  const auto fetch = [&](size_t row) __attribute__((always_inline)) {
    __builtin_prefetch(pairs + row);
    __builtin_prefetch(words + row * kWords);
    if (8 % kWords != 0) __builtin_prefetch(words + row * kWords + kWords - 1);
  };
  for (int i = 0; i < lesser(kAhead, n); ++i) fetch(rows[i]);
  for (int i = 0; i < n; ++i) {
    fetch(rows[lesser(i + kAhead, n - 1)]);
    const auto* row = reinterpret_cast<const Bin*>(words + rows[i] * kWords);
    const Pair pair = pairs[rows[i]];
    uint32_t bins = 0;
#pragma GCC unroll 32
    for (int c = 0; c < kColumns; ++c) {
      bins = c % kPerLoad == 0 ? load<uint32_t>(row + c) : bins >> 8 * sizeof(Bin);
      (histogram + c * stride)[static_cast<Bin>(bins)] += pair;
    }
  }
}

// Adds to memory are the limit, at one a cycle. So the bins other than 0 are first listed, for a run of rows.
void accumulate_sparsely(const PanelData& panel, const Pair* pairs, const uint32_t* rows, int n,
                         Pair* __restrict histogram) {
  constexpr int kRun = 32, kAhead = 5 * kRun;
  constexpr int kRowShift = 16;  // an entry holds its slot, and above that its row in the run
  const size_t words = words_per_row(panel.columns, false);
  const uint64_t* bins = panel.words;
  const uint32_t real_columns = ~0u >> (kNarrowPanelColumns - panel.columns);
  const auto fetch = [&](size_t row) __attribute__((always_inline)) {
    __builtin_prefetch(pairs + row);
    __builtin_prefetch(bins + row * words);
    __builtin_prefetch(bins + row * words + words - 1);
  };
  for (int i = 0; i < lesser(kAhead, n); ++i) fetch(rows[i]);
  for (int first = 0; first < n; first += kRun) {
    uint32_t entries[kRun * kNarrowPanelColumns + kWordLanes];
    Pair run[kRun];
    size_t count = 0;
    Words origins = lane_numbers<uint32_t>() * kNarrowStride;
    for (int i = 0, size = lesser(kRun, n - first); i < size; ++i, origins += 1 << kRowShift) {
      fetch(rows[lesser(first + i + kAhead, n - 1)]);
      run[i] = pairs[rows[first + i]];
      const auto* row = reinterpret_cast<const uint8_t*>(bins + rows[first + i] * words);
      for (int c = 0; c < kNarrowPanelColumns; c += kWordLanes) {
        const Words values = load_widened(row + c);
        count += store_chosen(entries + count, origins + c * kNarrowStride + values,
                              top_bits(-values) & real_columns >> c);
      }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i)
      histogram[entries[i] % (1 << kRowShift)] += run[entries[i] >> kRowShift];
  }
}

void accumulate(const PanelData& panel, const Pair* pairs, const uint32_t* rows, int n, Pair* histogram) {
  if (panel.wide) return accumulate_panel<uint16_t, kWidePanelColumns>(panel, pairs, rows, n, histogram);
  // With narrow vectors, the list costs more than it saves.
  if (panel.sparse && kWordLanes >= 8) return accumulate_sparsely(panel, pairs, rows, n, histogram);
  accumulate_panel<uint8_t, kNarrowPanelColumns>(panel, pairs, rows, n, histogram);
}

// The running sums of the lanes.
inline Vector<Pair> running_sums(Vector<Pair> x) {
  const Vector<Pair> lane = lane_numbers<Pair>();
#pragma GCC unroll 4
  for (Pair by = 1; by < kLanesOf<Pair>; by *= 2)
    x += __builtin_shuffle(Vector<Pair>{}, x, lane + (kLanesOf<Pair> - by));
  return x;
}

// A wide table's histograms do not stay in cache. This far on lies the next feature's, or the one after it.
constexpr size_t kHistogramAhead = 4096;

Pair cumulate(const Pair* bins, int n, Pair sum, Pair* __restrict out) {
  int i = 0;
  Vector<Pair> carry = splat(sum);
  for (; i + kLanesOf<Pair> <= n; i += kLanesOf<Pair>) {
    const Vector<Pair> x = running_sums(load<Vector<Pair>>(bins + i));
    prefetch_to_write(out + i, kHistogramAhead);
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
  for (int i = 0; i < n; i += 8) prefetch_to_write(to + i, kHistogramAhead);
  for (int i = 0; i < n; ++i) to[i] -= from[i];
}

}  // namespace
}  // namespace adagbdt
