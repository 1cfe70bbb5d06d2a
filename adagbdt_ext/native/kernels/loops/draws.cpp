// Drawing rows.
#include "kernels/draws.h"

#include "kernels/loops/lanes.h"
#include "support/random.h"

namespace adagbdt {
namespace {

constexpr size_t kAhead = 4096;  // bytes

// 1 / q. A draw is unbiased under any q, as long as it is the same wherever it is used. So the inverse root
// is only a guess from the exponent's bits and one step of Newton's, which is within 0.2%.
inline Floats weights_for(const Lottery& lottery, Floats g, Floats h) {
  const Floats most = splat(1 / lottery.least), one = splat(1.f);
  if (lottery.uniform) return most;
  const Floats a = g * lottery.per_gradient, b = h * lottery.per_hessian, square = a * a + b * b;
  const auto guess = Floats(0x5f375a86 - (Words(square) >> 1));
  const Floats root = guess * 1.5f - (square * guess) * (guess * guess * 0.5f);
  // The last bits differ between instruction sets, and would break ties between splits differently.
  return lesser(most, greater(one, Floats(Words(root) & ~0x3ffu)));  // NaN gives 1
}

ProbeSums probe(const float* size, const float* squared_gradient, int n, float rate) {
  float rows = 0, variance = 0;
#pragma omp simd reduction(+ : rows, variance)
  for (int i = 0; i < n; ++i) {
    const float q = lesser(1.f, size[i] * rate);
    rows += q;
    variance += (1 / q - 1) * squared_gradient[i];
  }
  return {rows, variance};
}

DrawTotals draw(const Lottery& shared, const float* all_g, const float* all_h, const uint64_t* bag,
                int first_row, int n, uint64_t* kept) {
  const Lottery lottery = shared;
  Floats gradient{}, hessian{}, most_gain{}, lowest{};
  Words rows = first_row + lane_numbers<uint32_t>();
  const int words = (n + 63) / 64;
  std::memset(kept, 0, words * sizeof *kept);
  const auto draw_by = [&](auto weights_of_winners) __attribute__((always_inline)) {
    for_lanes(n, [&](unsigned i, int count) __attribute__((always_inline)) {
      prefetch_beyond(all_g + i, kAhead), prefetch_beyond(all_h + i, kAhead);
      const Floats g = load_first(count, all_g + i), h = load_first(count, all_h + i);
      Floats weight = weights_of_winners(tickets(lottery.key, rows), g, h), gain = h > 0 ? g / h * g : 0;
      rows += kWordLanes;
      if (bag) {
        const Integers in_bag = lanes_in(lane_bits(bag, i));
        weight = in_bag ? weight : 0, gain = in_bag ? gain : 0;
      }
      kept[i / 64] |= uint64_t{top_bits(-Words(weight)) & ~(~0u << count)} << i % 64;
      // A weight of 0 still passes a NaN or an infinity on to the sum, so all rows are checked.
      gradient += magnitudes(g) * weight;
      hessian += magnitudes(h) * weight;
      most_gain += gain;
      lowest = lesser(lowest, h);
    });
  };
  if (lottery.least >= 1) {
    draw_by([](Words, Floats, Floats) { return splat(1.f); });
  } else if (lottery.uniform) {
    draw_by([&](Words numbers, Floats g, Floats h) {
      return numbers <= lottery.last_ticket ? weights_for(lottery, g, h) : 0;
    });
  } else {
    draw_by([&](Words numbers, Floats g, Floats h) {
      const Floats weight = weights_for(lottery, g, h);
      return as_floats(Integers(numbers >> 8)) * weight < 0x1p24f ? weight : 0;
    });
  }
  DrawTotals totals{0, total_of(gradient), total_of(hessian), total_of(most_gain)};
  for (int word = 0; word < words; ++word) totals.rows += __builtin_popcountll(kept[word]);
  totals.finite = __builtin_isfinite(totals.gradient) && __builtin_isfinite(totals.hessian);
  totals.convex = !top_bits(Words(lowest < 0));
  return totals;
}

inline void store_weighed(Floats g, Floats h, Floats weight, size_t place, DrawnBlock* out) {
  store(out->gradient + place, g * weight);
  store(out->hessian + place, h * weight);
  store(out->weight + place, weight);
}

void gather(const Lottery& shared, const float* g, const float* h, const uint64_t* kept, int n,
            DrawnBlock* __restrict out) {
  const Lottery lottery = shared;
  size_t size = 0;
  for_lanes(n, [&](int i, int count) __attribute__((always_inline)) {
    prefetch_beyond(g + i, kAhead), prefetch_beyond(h + i, kAhead);
    const unsigned chosen = lane_bits(kept, i);
    store_chosen(out->gradient + size, Words(load_first(count, g + i)), chosen);
    store_chosen(out->hessian + size, Words(load_first(count, h + i)), chosen);
    size += store_chosen(out->offset + size, i + lane_numbers<uint32_t>(), chosen);
  });
  out->size = size;
  // The last vector's spare lanes must not hold what is slow to compute with.
  store(out->gradient + size, Floats{}), store(out->hessian + size, Floats{});
  for (size_t i = 0; i < size; i += kWordLanes) {
    const auto own_g = load<Floats>(out->gradient + i), own_h = load<Floats>(out->hessian + i);
    store_weighed(own_g, own_h, weights_for(lottery, own_g, own_h), i, out);
  }
}

void spread(const Lottery& shared, const float* g, const float* h, const uint64_t* kept, int n,
            DrawnBlock* __restrict out) {
  const Lottery lottery = shared;
  out->size = n;
  for_lanes(n, [&](int i, int count) __attribute__((always_inline)) {
    prefetch_beyond(g + i, kAhead), prefetch_beyond(h + i, kAhead);
    const Floats own_g = load_first(count, g + i), own_h = load_first(count, h + i);
    store_weighed(own_g, own_h, lanes_in(lane_bits(kept, i)) ? weights_for(lottery, own_g, own_h) : 0, i,
                  out);
    store(out->offset + i, i + lane_numbers<uint32_t>());
  });
}

}  // namespace

template <>
DrawKernels compiled_table<DrawKernels, KERNEL_SET>() {
  return {probe, draw, gather, spread};
}

}  // namespace adagbdt
