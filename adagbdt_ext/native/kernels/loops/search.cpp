// Scanning a histogram for the best threshold.
#include "kernels/search.h"

#include "kernels/loops/categories.h"

namespace adagbdt {
namespace {

inline float clamp(float value, float low, float high) { return greater(low, lesser(high, value)); }

// One side of a threshold: its gradient less the L1 penalty, and its share of the node's H + 2 l2.
struct Side {
  float gradient, penalty, hessian, share;
};

// With a and b the shares, GL^2/a + GR^2/b = (GL b - GR a)^2 / ab + (GL + GR)^2. The last term is the node's
// own, and leaving it out is what lets floats rank thresholds.
template <bool kL1>
struct FreeScore {
  float operator()(const Side& left, const Side& right, const Side& node) const {
    const float contrast = left.gradient * right.share - right.gradient * left.share;
    const float score = contrast * contrast / (left.share * right.share);
    if (!kL1) return score;
    return score +
           (node.penalty - left.penalty - right.penalty) * (left.gradient + right.gradient + node.gradient);
  }
};

// A side whose Newton step lies e from the unsplit value, and whose bounded value lies d from it, gains
// share * d * (2e - d) by the split. Sides that a bound holds at the unsplit value so gain exactly nothing.
template <bool kSmoothed>
struct BoundedScore {
  float operator()(const Side& left, const Side& right, const Side& node) const {
    const float inverse = -1 / (left.share * right.share);
    const float left_step = left.gradient * (right.share * inverse);
    const float right_step = right.gradient * (left.share * inverse);
    float l = clamp(left_step, -bounds.largest, bounds.largest);
    float r = clamp(right_step, -bounds.largest, bounds.largest);
    if (kSmoothed) {
      const float left_mass = left.hessian + bounds.smoothing, right_mass = right.hessian + bounds.smoothing;
      const float pull = bounds.smoothing / (left_mass * right_mass);
      l += (bounds.parent - l) * (pull * right_mass);
      r += (bounds.parent - r) * (pull * left_mass);
    }
    l = clamp(l, bounds.low, bounds.high) - bounds.unsplit;
    r = clamp(r, bounds.low, bounds.high) - bounds.unsplit;
    const float score = left.share * l * (2 * (left_step - bounds.unsplit) - l) +
                        right.share * r * (2 * (right_step - bounds.unsplit) - r) -
                        2 * bounds.unsplit * (node.penalty - left.penalty - right.penalty);
    return bounds.direction * (r - l) < 0 ? 0 : score;
  }

  const ScanBounds bounds;
};

template <bool kL1, typename Score>
Threshold scan_with(const Score score, const ScanLimits limits, const Pair* cumulative, int n, Pair extra,
                    bool prefer_last, float to_beat) {
  const float per_hessian = 1 / (hessian_of(limits.total) + 2 * limits.l2);
  const auto side = [=](int32_t gradient_sum, int32_t hessian_sum) {
    const auto g = static_cast<float>(gradient_sum), h = static_cast<float>(hessian_sum);
    const float penalty = kL1 ? clamp(g, -limits.l1, limits.l1) : 0;
    return Side{g - penalty, penalty, h, (h + limits.l2) * per_hessian};
  };
  const float rise = chance_per_hessian(limits);
  const Side node = side(gradient_of(limits.total), hessian_of(limits.total));
  // The bits of a score that is not negative order as the score does, and integer maxima vectorise.
  const auto bits_at = [=](int bin) {
    const int32_t g = gradient_of(cumulative[bin] + extra), h = hessian_of(cumulative[bin] + extra);
    const auto other_g = static_cast<int32_t>(static_cast<uint32_t>(gradient_of(limits.total)) - g);
    const auto other_h = static_cast<int32_t>(static_cast<uint32_t>(hessian_of(limits.total)) - h);
    const int32_t smaller = lesser(h, other_h);
    const int32_t margin = greater(smaller, limits.least_hessian) - limits.least_hessian;
    const float chance = lesser(1.f, (static_cast<float>(margin) + 1) * rise);
    const auto bits = bit_cast<int32_t>(chance * score(side(g, h), side(other_g, other_h), node));
    return smaller >= limits.least_hessian ? bits : 0;
  };
  if (n == 1) return {bit_cast<float>(greater(0, bits_at(0))), 0};

  constexpr int kRun = 256;
  int32_t best = 0;
  int bin = -1;
  for (int first = 0; first < n; first += kRun) {
    const int size = lesser(kRun, n - first), padded = (size + kLanes - 1) & -kLanes;
    int32_t scores[kRun], top = 0;
    for (int i = 0; i < padded; ++i) {
      const int32_t value = bits_at(first + i);
      scores[i] = i < size ? value : 0;
      top = greater(top, scores[i]);
    }
    if (top < best || (top == best && !prefer_last)) continue;
    best = top;
    if (bit_cast<float>(best) < to_beat) continue;
    int rank = 0;
    for (int i = 0; i < padded; ++i)
      rank = greater(rank, scores[i] == top ? (prefer_last ? i : kRun - i) : 0);
    bin = first + (prefer_last ? rank : kRun - rank);
  }
  return {bit_cast<float>(best), bin};
}

template <bool kL1, typename... Arguments>
__attribute__((flatten)) Threshold scan_within(const ScanBounds* bounds, const Arguments&... arguments) {
  if (!bounds) return scan_with<kL1>(FreeScore<kL1>{}, arguments...);
  return bounds->smoothing > 0 ? scan_with<kL1>(BoundedScore<true>{*bounds}, arguments...)
                               : scan_with<kL1>(BoundedScore<false>{*bounds}, arguments...);
}

Threshold scan(const ScanLimits& limits, const ScanBounds* bounds, const Pair* cumulative, int n, Pair extra,
               bool prefer_last, float to_beat) {
  return limits.l1 > 0 ? scan_within<true>(bounds, limits, cumulative, n, extra, prefer_last, to_beat)
                       : scan_within<false>(bounds, limits, cumulative, n, extra, prefer_last, to_beat);
}

}  // namespace

template <>
SearchKernels compiled_table<SearchKernels, KERNEL_SET>() {
  return {scan, list_categories, drop_middle, sort_keys};
}

}  // namespace adagbdt
