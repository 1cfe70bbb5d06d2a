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

void compress(const ColumnData* columns, int count, int first_row, const uint64_t* kept, int n,
              const DrawnBlock& block, void* const* out) {
  constexpr int kPerWord = 64 / ByteChoice::kRows;
  const int words = kCanShuffle ? n / 64 : 0;
  ByteChoice choices[kBlockRows / ByteChoice::kRows];
  uint32_t places[kBlockRows / ByteChoice::kRows + 1];
  places[0] = 0;
  for (int i = 0; i < words * kPerWord; ++i) {
    const uint64_t mask = bits_from(kept, i * ByteChoice::kRows) & ~uint64_t{0} >> (64 - ByteChoice::kRows);
    choices[i] = ByteChoice(mask);
    places[i + 1] = places[i] + __builtin_popcountll(mask);
  }
  // Whole-vector stores overrun, and the next block may belong to another thread. So the last rows go singly.
  size_t safe = words;
  while (safe > 0 && static_cast<int>(places[safe * kPerWord - 1]) + ByteChoice::kRows > block.size) --safe;
  for (int c = 0; c < count; ++c) {
    with_width(columns[c].data, columns[c].wide, [&](auto* values) {
      auto* __restrict packed = static_cast<decltype(lesser(*values, *values))*>(out[c]);
      values += first_row;
      size_t word = 0;
      if constexpr (sizeof *values == 1) {
        for (; word < safe; ++word) {
          prefetch_beyond(values + 64 * word, kBlockRows);
          for (size_t i = word * kPerWord, part = 0; part < kPerWord; ++part, ++i)
            choices[i].copy(values + i * ByteChoice::kRows, packed + places[i]);
        }
      }
      for (int i = 64 * word; i < n; i += 64 / sizeof *values)
        prefetch_beyond(values + i, kBlockRows * sizeof *values);
      for (int i = places[word * kPerWord], size = block.size; i < size; ++i)
        packed[i] = values[block.offset[i]];
    });
  }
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
