// Dividing a node's sampled rows between its children.
#pragma once

#include "kernels/loops/rules.h"

namespace adagbdt {
namespace {

// values[i] = data[rows[i] * stride], for ascending rows.
template <typename Bin>
__attribute__((always_inline)) inline void read_rows(const Bin* data, size_t stride, const uint32_t* rows,
                                                     int n, Bin* values) {
  const auto one_by_one = [&](int begin, int end) __attribute__((always_inline)) {
#pragma GCC unroll 8
    for (int i = begin; i < end; ++i) {
      Bin value = data[rows[i] * stride];
      asm("" : "+r"(value));  // plain loads beat a vector assembled lane by lane
      values[i] = value;
    }
  };
  int i = 0;
#if defined(__AVX512VBMI__)
  // Near the root, 16 rows mostly lie within two vectors of the column, and one shuffle picks them out.
  constexpr uint32_t kWindow = 128, kLongestGap = 6;
  if (sizeof(Bin) == 1 && stride == 1 && rows[n - 1] - rows[0] < kLongestGap * n) {
    for (const uint32_t last = rows[n - 1]; i + 16 <= n && rows[i] + kWindow <= last; i += 16) {
      const uint32_t first = rows[i];
      if (rows[i + 15] - first >= kWindow) {
        one_by_one(i, i + 16);
        continue;
      }
      const __m512i places = _mm512_sub_epi32(_mm512_loadu_si512(rows + i), _mm512_set1_epi32(first));
      const __m512i picked = _mm512_permutex2var_epi8(_mm512_loadu_si512(data + first), places,
                                                      _mm512_loadu_si512(data + first + 64));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(values + i), _mm512_maskz_cvtepi32_epi8(0xffff, picked));
    }
  }
#endif
  one_by_one(i, n);
}

int test_rows(const Rule& rule, StridedColumn column, const uint32_t* rows, int n, uint64_t* rights) {
  uint8_t flags[kBlockRows];
  with_width(column.data, column.wide, [&](auto* data) {
    decltype(lesser(*data, *data)) values[kBlockRows];
    column.stride == 1 ? read_rows(data, 1, rows, n, values)
                       : read_rows(data, column.stride, rows, n, values);
    with_test(rule, values, n, [&](auto goes_right) {
      uint8_t* const out = flags;
      for (int i = 0, size = n; i < size; ++i) out[i] = goes_right(i);
    });
  });
  return pack_flags(flags, n, rights);
}

void split_rows(const uint32_t* rows, const uint64_t* rights, int n, uint32_t* left, uint32_t* right) {
  int i = 0;
#if defined(__AVX512BW__)
  for (; i + 16 <= n; i += 16) {
    const auto mask = static_cast<__mmask16>(rights[i / 64] >> (i % 64));
    const __m512i numbers = _mm512_loadu_si512(rows + i);
    const int count = __builtin_popcount(mask);
    _mm512_mask_storeu_epi32(left, 0xffff >> count, _mm512_maskz_compress_epi32(~mask, numbers));
    _mm512_mask_storeu_epi32(right, (1 << count) - 1, _mm512_maskz_compress_epi32(mask, numbers));
    left += 16 - count;
    right += count;
  }
#endif
  // Each row is written to both sides and kept on one, which needs no branch but overruns.
  uint32_t lefts[kBlockRows], others[kBlockRows];
  int to_left = 0, to_right = 0;
  for (; i < n; ++i) {
    const int bit = rights[i / 64] >> (i % 64) & 1;
    lefts[to_left] = others[to_right] = rows[i];
    to_left += 1 - bit;
    to_right += bit;
  }
  std::memcpy(left, lefts, to_left * sizeof *left);
  std::memcpy(right, others, to_right * sizeof *right);
}

}  // namespace
}  // namespace adagbdt
