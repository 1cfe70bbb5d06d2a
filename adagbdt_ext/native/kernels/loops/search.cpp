// Scanning a histogram for the best threshold.
#include "kernels/search.h"

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

// With a and b the sides' shares of H + 2 l2, GL^2/a + GR^2/b = (GL b - GR a)^2 / ab + (GL + GR)^2.
// The last term is the node's own, and leaving it out is what lets floats rank thresholds.
template <bool kL1>
struct Scorer {
  explicit Scorer(const ScanLimits& node)
      : limits(node),
        share(1 / (hessian_of(node.total) + 2 * node.l2)),
        parent(shrink(gradient_of(node.total))) {}

  float shrink(int32_t sum) const {
    const auto g = static_cast<float>(sum);
    return kL1 ? g - greater(-limits.l1, lesser(limits.l1, g)) : g;
  }

  // The bits of a score that is not negative order as the score does, and integer maxima vectorise.
  int32_t operator()(Pair left) const {
    const int32_t g = gradient_of(left), h = hessian_of(left);
    const auto other_g = static_cast<int32_t>(static_cast<uint32_t>(gradient_of(limits.total)) - g);
    const auto other_h = static_cast<int32_t>(static_cast<uint32_t>(hessian_of(limits.total)) - h);
    const float gl = shrink(g), gr = shrink(other_g);
    const float a = (h + limits.l2) * share, b = (other_h + limits.l2) * share;
    const float contrast = gl * b - gr * a;
    float score = contrast * contrast / (a * b);
    if (kL1) score += (gl + gr - parent) * (gl + gr + parent);
    return lesser(h, other_h) >= limits.least_hessian ? bit_cast<int32_t>(score) : 0;
  }

  const ScanLimits limits;
  const float share, parent;
};

template <bool kL1>
Threshold scan_with(const ScanLimits& limits, const Pair* cumulative, int n, Pair extra, bool prefer_last,
                    float to_beat) {
  constexpr int kLanes = 16, kRun = 256;
  const Scorer<kL1> score(limits);
  if (n == 1) return {bit_cast<float>(greater(0, score(cumulative[0] + extra))), 0};
  int32_t best = 0;
  int bin = -1;
  for (int first = 0; first < n; first += kRun) {
    const int size = lesser(kRun, n - first), padded = (size + kLanes - 1) & -kLanes;
    int32_t scores[kRun], top = 0;
    for (int i = 0; i < padded; ++i) {
      const int32_t value = score(cumulative[first + i] + extra);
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

// Reads up to 15 entries past the last threshold.
Threshold scan(const ScanLimits& limits, const Pair* cumulative, int n, Pair extra, bool prefer_last,
               float to_beat) {
  return (limits.l1 > 0 ? scan_with<true> : scan_with<false>)(limits, cumulative, n, extra, prefer_last,
                                                              to_beat);
}

}  // namespace

template <>
SearchKernels compiled_table<SearchKernels, KERNEL_SET>() {
  return {scan};
}

}  // namespace adagbdt
