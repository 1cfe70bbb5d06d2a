#include "kernels/rows.h"

#include "kernels/loops/simd.h"
#include "support/random.h"
#include "support/stock_random.h"

namespace adagbdt {
namespace {

// The steps from a run's state to each row's, as two arrays that vectors can load.
struct Leaps {
  constexpr Leaps() {
    for (int i = 0; i < kBagRows; ++i)
      factor[i] = stock_steps(i + 1).factor, term[i] = stock_steps(i + 1).term;
  }
  uint32_t factor[kBagRows] = {}, term[kBagRows] = {};
};
constexpr Leaps kLeaps;

int draw_bag(uint32_t* generator, const float* label, int limit, int positive_limit, int n, uint64_t* bits) {
  const uint32_t state = *generator;
  const auto after = [state](int i) { return advanced(state, {kLeaps.factor[i], kLeaps.term[i]}); };
  const auto number = [&](int i) { return stock_number(after(i)); };
  uint8_t flags[kBagRows];
  if (label) {
    for (int i = 0; i < n; ++i) flags[i] = number(i) < (label[i] > 0 ? positive_limit : limit);
  } else {
    for (int i = 0; i < n; ++i) flags[i] = number(i) < limit;
  }
  *generator = after(n - 1);
  return pack_flags(flags, n, bits);
}

void replace_unset(const void* numbers, bool wide, const uint64_t* bits, int n, int spare,
                   uint16_t* __restrict out) {
  constexpr uint16_t kBit[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  with_width(numbers, wide, [&](auto* leaves) {
    for (int first = 0; first < n; first += 16) {
      const auto set = static_cast<uint16_t>(bits[first / 64] >> (first % 64));
#pragma omp simd
      for (int i = 0; i < 16; ++i) {
        const uint16_t leaf = leaves[first + i];
        out[first + i] = static_cast<uint16_t>(set & kBit[i]) ? leaf : static_cast<uint16_t>(spare);
      }
    }
  });
}

// Magnitudes order as their bits do, with NaN above all.
float largest_magnitude(const float* values, int n) {
  int32_t top = 0;
  for (int i = 0; i < n; ++i) top = greater(top, bit_cast<int32_t>(values[i]) & INT32_MAX);
  return bit_cast<float>(top);
}

void round_to_steps(const float* values, float step, const uint64_t* key, int first_row, int n,
                    float* __restrict out) {
  const auto round = [&](auto offset) {
    for (int i = 0; i < n; ++i) {
      const float steps = __builtin_fabsf(values[i]) / step;
      const auto whole = static_cast<int32_t>(steps);
      const int32_t rounded = whole + (steps - static_cast<float>(whole) >= 1 - offset(i));
      out[i] = __builtin_copysignf(static_cast<float>(rounded) * step, values[i]);
    }
  };
  if (!key) return round([](int) { return 0.5f; });
  round([first_row, own = *key](int i) { return unit_interval(ticket(own, first_row + i)); });
}

}  // namespace

template <>
RowKernels compiled_table<RowKernels, KERNEL_SET>() {
  return {draw_bag, replace_unset, largest_magnitude, round_to_steps};
}

}  // namespace adagbdt
