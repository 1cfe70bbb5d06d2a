// The few vector operations that compilers do not find by themselves.
#pragma once

#include <cstring>

#include "kernels/dispatch.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace adagbdt {
namespace {

template <typename T>
inline T lesser(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
inline T greater(T a, T b) {
  return b > a ? b : a;
}

template <typename To, typename From>
inline To bit_cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Asks for the memory `distance` bytes on, which need not exist. Hardware prefetch stops at each page's end,
// and idles while a loop computes on data that is already in cache.
inline void prefetch_beyond(const void* data, size_t distance) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(data) + distance), 0, 2);
}

// Calls body with `data` typed as one or two bytes an element.
template <typename Body>
inline void with_width(const void* data, bool wide, const Body& body) {
  wide ? body(static_cast<const uint16_t*>(data)) : body(static_cast<const uint8_t*>(data));
}

// 64 bytes of 0 or 1 as 64 bits.
inline uint64_t to_bits(const uint8_t* flags) {
#if defined(__AVX512BW__)
  const __m512i bytes = _mm512_loadu_si512(flags);
  return _mm512_test_epi8_mask(bytes, bytes);
#else
  uint64_t bits = 0;
  for (int i = 0; i < 64; i += 8) {
    uint64_t word;
    std::memcpy(&word, flags + i, 8);
    bits |= (word * 0x0102040810204080ULL >> 56) << i;
  }
  return bits;
#endif
}

// Writes the positions of the set bits among the first n, overrunning by up to 16, and returns their count.
inline int set_positions(const uint64_t* bits, int n, int32_t* out) {
  int count = 0;
#if defined(__AVX512BW__)
  __m512i position = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (int i = 0; i < n; i += 16) {
    const auto mask = static_cast<__mmask16>(bits[i / 64] >> (i % 64));
    _mm512_storeu_si512(out + count, _mm512_maskz_compress_epi32(mask, position));
    position = _mm512_add_epi32(position, _mm512_set1_epi32(16));
    count += __builtin_popcount(mask);
  }
#else
  for (int i = 0; i < n; i += 64) {
    for (uint64_t word = bits[i / 64]; word; word &= word - 1) out[count++] = i + __builtin_ctzll(word);
  }
#endif
  return count;
}

// Packs n flags into bits and returns how many are set. `flags` needs room up to the next multiple of 64.
inline int pack_flags(uint8_t* flags, int n, uint64_t* bits) {
  std::memset(flags + n, 0, -n & 63);
  int count = 0;
  for (int i = 0; i < n; i += 64) count += __builtin_popcountll(bits[i / 64] = to_bits(flags + i));
  return count;
}

// The reverse of pack_flags.
inline void unpack_flags(const uint64_t* bits, int n, uint8_t* flags) {
  for (int i = 0; i < n; i += 8) {
    const uint64_t spread = (bits[i / 64] >> (i % 64) & 0xff) * 0x0101010101010101 & 0x8040201008040201;
    const uint64_t ones = (spread + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101;
    std::memcpy(flags + i, &ones, 8);
  }
}

}  // namespace
}  // namespace adagbdt
