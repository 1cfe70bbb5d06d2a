// Summing and sifting the histograms of sparse columns.
#include "kernels/strips.h"

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

void accumulate(const size_t* starts, const uint32_t* slots, const Pair* pairs, const uint32_t* rows, int n,
                Pair* sheet) {
  constexpr int kAhead = 8;
  for (int i = 0; i < n; ++i) {
    if (i + 2 * kAhead < n) {
      __builtin_prefetch(starts + rows[i + 2 * kAhead]);
      __builtin_prefetch(pairs + rows[i + kAhead]);
      __builtin_prefetch(slots + starts[rows[i + kAhead]]);
      __builtin_prefetch(slots + starts[rows[i + kAhead] + 1]);
    }
    const uint32_t row = rows[i];
    const Pair pair = pairs[row];
    for (size_t entry = starts[row], end = starts[row + 1]; entry < end; ++entry) sheet[slots[entry]] += pair;
  }
}

uint16_t heavy(const Line* lines, int height, int32_t least) {
  Pair sums[kStripLanes] = {};
  for (int line = 0; line < height; ++line) {
#pragma omp simd
    for (int i = 0; i < kStripLanes; ++i) sums[i] += lines[line].lanes[i];
  }
  uint32_t mask = 0;
#pragma omp simd reduction(| : mask)
  for (int i = 0; i < kStripLanes; ++i) mask |= uint32_t{hessian_of(sums[i]) >= least} << i;
  return static_cast<uint16_t>(mask);
}

Sifted sift(const ScanLimits& limits, const Line* lines, int height, float useful, float contending) {
  const int32_t total = hessian_of(limits.total), least = limits.least_hessian;
  const float l2 = limits.l2, per_hessian = 1 / (total + 2 * l2), rise = chance_per_hessian(limits);
  const int32_t all_gradients = gradient_of(limits.total);
  int32_t g[kStripLanes] = {}, h[kStripLanes] = {}, top[kStripLanes] = {};
  for (int line = 0; line < height; ++line) {
#pragma omp simd
    for (int i = 0; i < kStripLanes; ++i) {
      g[i] += gradient_of(lines[line].lanes[i]);
      h[i] += hessian_of(lines[line].lanes[i]);
      const float share = (static_cast<float>(h[i]) + l2) * per_hessian;
      const float other_share = (static_cast<float>(total - h[i]) + l2) * per_hessian;
      const float contrast =
          static_cast<float>(g[i]) * other_share - static_cast<float>(all_gradients - g[i]) * share;
      const int32_t spare = lesser(h[i], total - h[i]) - least;
      const float chance = lesser(1.f, (static_cast<float>(spare) + 1) * rise);
      const auto bits = bit_cast<int32_t>(chance * (contrast * contrast / (share * other_share)));
      top[i] = greater(top[i], spare >= 0 ? bits : 0);
    }
  }
  uint32_t masks = 0;
#pragma omp simd reduction(| : masks)
  for (int i = 0; i < kStripLanes; ++i) {
    const auto score = bit_cast<float>(top[i]);
    masks |= (uint32_t{score > useful} | uint32_t{score > contending} << kStripLanes) << i;
  }
  return {static_cast<uint16_t>(masks), static_cast<uint16_t>(masks >> kStripLanes)};
}

}  // namespace

template <>
StripKernels compiled_table<StripKernels, KERNEL_SET>() {
  return {accumulate, heavy, sift};
}

}  // namespace adagbdt
