// Drawing rows.
#include "kernels/draws.h"

#include "kernels/loops/simd.h"
#include "support/random.h"

namespace adagbdt {
namespace {

inline float keep_probability(const Lottery& lottery, float g, float h) {
  const float a = g * lottery.per_gradient, b = h * lottery.per_hessian;
  return greater(lottery.least, lesser(1.f, __builtin_sqrtf(a * a + b * b)));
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

template <bool kUniform>
DrawTotals draw_by(const Lottery lottery, const float* g, const float* h, const uint64_t* bag, int first_row,
                   int n, uint64_t* kept) {
  uint8_t flags[kBlockRows], in_bag[kBlockRows];
  float weight[kBlockRows];
  bag ? unpack_flags(bag, n, in_bag) : void(std::memset(in_bag, 1, n));
  for (int i = 0; i < n; ++i) {
    const uint32_t number = ticket(lottery.key, first_row + i);
    const float q = kUniform ? lottery.least : keep_probability(lottery, g[i], h[i]);
    const bool keep = in_bag[i] & (kUniform ? number <= lottery.last_ticket : unit_interval(number) < q);
    flags[i] = keep;
    weight[i] = keep ? 1 / q : 0;
  }
  // A weight of 0 still passes a NaN or an infinity on to the sum, so all rows are checked.
  float gradient = 0, hessian = 0, most_gain = 0, lowest = 0;
#pragma omp simd reduction(+ : gradient, hessian, most_gain) reduction(min : lowest)
  for (int i = 0; i < n; ++i) {
    gradient += __builtin_fabsf(g[i]) * weight[i];
    hessian += __builtin_fabsf(h[i]) * weight[i];
    most_gain += (h[i] > 0) & in_bag[i] ? g[i] / h[i] * g[i] : 0;
    lowest = lesser(lowest, h[i]);
  }
  const int rows = pack_flags(flags, n, kept);
  return {
      rows,       gradient, hessian, most_gain, __builtin_isfinite(gradient) && __builtin_isfinite(hessian),
      lowest >= 0};
}

DrawTotals draw(const Lottery& lottery, const float* g, const float* h, const uint64_t* bag, int first_row,
                int n, uint64_t* kept) {
  return (lottery.uniform ? draw_by<true> : draw_by<false>)(lottery, g, h, bag, first_row, n, kept);
}

// Overruns `out` by up to a vector.
inline void select(const float* values, const uint64_t* kept, int n, const DrawnBlock& block, float* out) {
  size_t count = 0;
  for (int first = 0; first + 64 <= n; first += 64) {
    uint64_t word = kept[first / 64];
    for (int i = 0; i < 64; i += kWordLanes, word >>= kWordLanes) {
      if (i % 16 == 0) prefetch_beyond(values + first + i, kBlockRows * sizeof(float));
      count += store_chosen(out + count, load<Words>(values + first + i), word);
    }
  }
  for (int i = count; i < block.size; ++i) out[i] = values[block.offset[i]];
}

void gather(const Lottery& shared, const float* g, const float* h, const uint64_t* kept, int n,
            DrawnBlock* out) {
  const Lottery lottery = shared;
  const int size = out->size = set_positions(kept, n, out->offset);
  select(g, kept, n, *out, out->gradient);
  select(h, kept, n, *out, out->hessian);
  for (int i = 0; i < size; ++i) {
    const float weight = 1 / keep_probability(lottery, out->gradient[i], out->hessian[i]);
    out->weight[i] = weight;
    out->gradient[i] *= weight;
    out->hessian[i] *= weight;
  }
}

}  // namespace

template <>
DrawKernels compiled_table<DrawKernels, KERNEL_SET>() {
  return {probe, draw, gather};
}

}  // namespace adagbdt
