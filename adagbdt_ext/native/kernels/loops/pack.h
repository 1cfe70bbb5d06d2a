// Copying the drawn rows into the layout that growth reads.
#pragma once

#include "kernels/kernels.h"
#include "kernels/loops/simd.h"
#include "support/random.h"

namespace adagbdt {
namespace {

// Rounds up with the probability of the fraction, which keeps sums unbiased and whole numbers exact.
inline int32_t round_randomly(float value, uint32_t sixteen_bits) {
  const auto truncated = static_cast<int32_t>(value);
  const int32_t whole = truncated - (static_cast<float>(truncated) > value);
  const float chance = static_cast<float>(static_cast<int32_t>(sixteen_bits)) * 0x1p-16f + 0x1p-17f;
  return whole + (value - static_cast<float>(whole) > chance);
}

QuantisedTotals quantise(const DrawnBlock& block, float gradient_scale, float hessian_scale, uint64_t key,
                         int first_row, Pair* __restrict pairs, uint32_t* __restrict weights) {
  constexpr float kFewSteps = 4;
  const int n = block.size;
  Pair sum = 0;
  int coarse = 0;
  float variance = 0;
#pragma omp simd reduction(+ : sum, coarse, variance)
  for (int i = 0; i < n; ++i) {
    const uint32_t bits = ticket(key, first_row + block.offset[i]);
    const float g = block.gradient[i] * gradient_scale, h = block.hessian[i] * hessian_scale;
    const auto high = static_cast<uint32_t>(round_randomly(g, bits >> 16));
    const auto low = static_cast<uint32_t>(round_randomly(h, bits & 0xffff));
    sum += pairs[i] = Pair{high} << 32 | low;
    variance += h * h * (1 - 1 / block.weight[i]);
    coarse += ((g != 0) & (__builtin_fabsf(g) < kFewSteps)) | ((h != 0) & (h < kFewSteps));
    weights[i] = static_cast<int32_t>(lesser(block.weight[i] * kWeightUnit + 0.5f, 0x1p30f));
  }
  return {sum, coarse, variance};
}

void compress(ColumnData column, int first_row, [[maybe_unused]] const uint64_t* kept, int n,
              const DrawnBlock& block, void* out) {
#if defined(__AVX512VBMI2__)
  if (!column.wide) {
    const uint8_t* values = static_cast<const uint8_t*>(column.data) + first_row;
    // Whole-vector stores overrun, and the next block may belong to another thread.
    uint8_t staged[kBlockRows + 64], *end = staged;
    for (int i = 0; i < n; i += 64) {
      const uint64_t mask = kept[i / 64];
      prefetch_beyond(values + i, kBlockRows);

      _mm512_storeu_si512(end, _mm512_maskz_compress_epi8(mask, _mm512_maskz_loadu_epi8(mask, values + i)));
      end += __builtin_popcountll(mask);
    }
    std::memcpy(out, staged, block.size);
    return;
  }
#endif
  with_width(column.data, column.wide, [&](auto* values) {
    auto* __restrict packed = static_cast<decltype(lesser(*values, *values))*>(out);
    values += first_row;
    for (int i = 0; i < n; i += 64 / sizeof *values) prefetch_beyond(values + i, kBlockRows * sizeof *values);
    for (int i = 0, size = block.size; i < size; ++i) packed[i] = values[block.offset[i]];
  });
}

// Rows are transposed in runs whose part of the panel stays in the first-level cache.
constexpr int kTransposeRows = 256;

template <typename Bin>
void fill_panel_of(const PanelData& panel, const Pair* pairs, const ColumnData* columns, int first_row,
                   int n) {
  constexpr int kPerWord = 8 / sizeof(Bin);
  const size_t words = words_per_row(panel.columns, panel.wide);
  for (int done = 0; done < n; done += kTransposeRows) {
    const int size = lesser(kTransposeRows, n - done);
    uint64_t* __restrict out = panel.words + (first_row + done) * words;
    for (int i = 0; i < size; ++i) out[i * words] = pairs[done + i];
    for (int first = 0; first < panel.columns; first += kPerWord) {
      const Bin* source[kPerWord];
      for (int c = 0; c < kPerWord; ++c) {
        source[c] = static_cast<const Bin*>(columns[lesser(first + c, panel.columns - 1)].data) + done;
      }
      Bin staged[kTransposeRows * kPerWord];
      for (int i = 0; i < size; ++i) {
        for (int c = 0; c < kPerWord; ++c) staged[i * kPerWord + c] = source[c][i];
      }
      ++out;
      for (int i = 0; i < size; ++i) std::memcpy(out + i * words, staged + i * kPerWord, 8);
    }
  }
}

void fill_panel(const PanelData& panel, const Pair* pairs, const ColumnData* columns, int first_row, int n) {
  (panel.wide ? fill_panel_of<uint16_t> : fill_panel_of<uint8_t>)(panel, pairs, columns, first_row, n);
}

}  // namespace
}  // namespace adagbdt
