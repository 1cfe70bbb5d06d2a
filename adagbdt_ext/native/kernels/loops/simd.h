// The compiler's vector types, and the few operations on them that it does not find by itself. No other file
// knows an instruction set.
#pragma once

#include <cstring>

#include "kernels/dispatch.h"
#include "support/scalar.h"

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace adagbdt {
namespace {

#if defined(__AVX512BW__)
constexpr int kVectorBytes = 64, kRegisters = 32;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32, kRegisters = 16;
#elif defined(__aarch64__)
constexpr int kVectorBytes = 16, kRegisters = 32;
#else
constexpr int kVectorBytes = 16, kRegisters = 16;
#endif

// Whether lanes can be rearranged by a vector of indices. If not, the compiler moves them one by one.
#if defined(__AVX2__) || defined(__aarch64__)
constexpr bool kCanShuffle = true;
#else
constexpr bool kCanShuffle = false;
#endif

template <typename T, int kBytes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(kBytes)));
};
template <typename T, int kBytes = kVectorBytes>
using Vector = typename VectorOf<T, kBytes>::Type;
template <typename T>
constexpr int kLanesOf = kVectorBytes / sizeof(T);

using Bytes = Vector<uint8_t>;
using Words = Vector<uint32_t>;
constexpr int kWordLanes = kLanesOf<uint32_t>;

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

// Neither needs alignment.
template <typename V>
inline V load(const void* from) {
  V vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <typename V>
inline void store(void* to, V vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <typename T>
inline Vector<T> splat(T value) {
  return Vector<T>{} + value;
}

// 0, 1, 2 and so on.
template <typename T>
inline Vector<T> lane_numbers() {
  static constexpr T kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  static_assert(sizeof kNumbers >= kVectorBytes);
  return load<Vector<T>>(kNumbers);
}

// Asks for the memory `distance` bytes on, which need not exist. Hardware prefetch stops at each page's end,
// and idles while a loop computes on data that is already in cache. GCC drops the calls of a function that
// only prefetches, unless it is inlined at once.
[[gnu::always_inline]] inline void prefetch_beyond(const void* data, size_t distance) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(data) + distance), 0, 2);
}

// The same for memory that will be written, which other cores must give up first.
[[gnu::always_inline]] inline void prefetch_to_write(const void* data, size_t distance) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(data) + distance), 1);
}

// Calls body with `data` typed as one or two bytes an element.
template <typename Body>
inline void with_width(const void* data, bool wide, const Body& body) {
  wide ? body(static_cast<const uint16_t*>(data)) : body(static_cast<const uint8_t*>(data));
}

// kWordLanes bytes, each in a lane of its own.
inline Words load_widened(const void* from) {
#if defined(__AVX512BW__)
  return Words(_mm512_maskz_cvtepu8_epi32(0xffff, load<__m128i>(from)));
#elif defined(__AVX2__)
  return Words(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
#elif defined(__aarch64__)
  return vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(load<uint32_t>(from)))));
#else
  return __builtin_convertvector(load<Vector<uint8_t, kWordLanes>>(from), Words);
#endif
}

// The top bit of each lane, as one bit each.
inline uint64_t top_bits(Bytes lanes) {
#if defined(__AVX512BW__)
  return _mm512_movepi8_mask(__m512i(lanes));
#elif defined(__AVX2__)
  return static_cast<uint32_t>(_mm256_movemask_epi8(__m256i(lanes)));
#elif defined(__SSE2__)
  return _mm_movemask_epi8(__m128i(lanes));
#else
  const auto halves = Vector<uint64_t>(lanes >> 7);
  constexpr uint64_t kCollect = 0x0102040810204080;  // moves each byte's lowest bit into the top byte
  return halves[0] * kCollect >> 56 | halves[1] * kCollect >> 56 << 8;
#endif
}

inline unsigned top_bits(Words lanes) {
#if defined(__AVX512BW__)
  return _mm512_movepi32_mask(__m512i(lanes));
#elif defined(__AVX2__)
  return _mm256_movemask_ps(__m256(lanes));
#else
  const Words bits = lanes >> 31 << lane_numbers<uint32_t>();
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

inline unsigned top_bits(Vector<uint16_t> lanes) {
#if defined(__AVX512BW__)
  return _mm512_movepi16_mask(__m512i(lanes));
#else
  unsigned bits = 0;
  for (int i = 0; i < kLanesOf<uint16_t>; ++i) bits |= lanes[i] >> 15 << i;
  return bits;
#endif
}

// A set of byte values, given as 256 bits.
class ByteSet {
 public:
  // Like a comparison: all ones in the lanes whose value is not in the set.
  auto lacks(Bytes values) const { return (byte_with(values) & bit_of(values)) == 0; }

#if defined(__AVX512VBMI__)
  explicit ByteSet(const uint8_t* bits) : bits_(_mm512_maskz_broadcast_i64x4(0xff, load<__m256i>(bits))) {}

 private:
  // Six bits of each index count. The top one is the next lane's, so the table is held twice.
  Bytes byte_with(Bytes x) const { return __builtin_shuffle(Bytes(bits_), Bytes(Words(x) >> 3)); }
  static Bytes bit_of(Bytes x) { return __builtin_shuffle(Bytes(splat(kPowers)), x); }
  __m512i bits_;
#elif defined(__AVX2__)
  explicit ByteSet(const uint8_t* bits) : low_(repeated(bits)), high_(repeated(bits + 16)) {}

 private:
  // A byte shuffle reaches only 16 bytes, so each table is repeated along the vector.
#if defined(__AVX512BW__)
  static Bytes repeated(const void* at) { return Bytes(_mm512_maskz_broadcast_i32x4(~0, load<__m128i>(at))); }
  static Bytes pick(Bytes table, Bytes at) { return Bytes(_mm512_shuffle_epi8(__m512i(table), __m512i(at))); }
#else
  static Bytes repeated(const void* at) { return Bytes(_mm256_broadcastsi128_si256(load<__m128i>(at))); }
  static Bytes pick(Bytes table, Bytes at) { return Bytes(_mm256_shuffle_epi8(__m256i(table), __m256i(at))); }
#endif
  Bytes byte_with(Bytes x) const {
    const Bytes index = Bytes(Words(x) >> 3) & 15;
    return Vector<int8_t>(x) < 0 ? pick(high_, index) : pick(low_, index);
  }
  static Bytes bit_of(Bytes x) { return pick(Bytes(splat(kPowers)), x & 7); }
  Bytes low_, high_;
#elif defined(__aarch64__)
  explicit ByteSet(const uint8_t* bits) : bits_(vld1q_u8_x2(bits)) {}

 private:
  Bytes byte_with(Bytes x) const { return vqtbl2q_u8(bits_, x >> 3); }
  static Bytes bit_of(Bytes x) { return 1 << (x & 7); }
  uint8x16x2_t bits_;
#else
  explicit ByteSet(const uint8_t* bits) : bits_(bits) {}

 private:
  Bytes byte_with(Bytes x) const {
    for (int i = 0; i < kVectorBytes; ++i) x[i] = bits_[x[i] / 8] >> x[i] % 8;
    return x;
  }
  static Bytes bit_of(Bytes) { return splat<uint8_t>(1); }
  const uint8_t* bits_;
#endif
  static constexpr uint64_t kPowers = 0x8040201008040201;
};

// For each byte, the positions of its set bits, one to a byte.
struct SetBits {
  constexpr SetBits() {
    for (int mask = 0; mask < 256; ++mask) {
      for (int bit = 7; bit >= 0; --bit) {
        if (mask >> bit & 1) of[mask] = of[mask] << 8 | bit;
      }
    }
  }
  uint64_t of[256] = {};
};
constexpr SetBits kSetBits;

// Writes the lanes that have their bit set in `mask`, overrunning by up to a vector, and returns their count.
inline int store_chosen(void* out, Words lanes, unsigned mask) {
#if defined(__AVX512BW__)
  store(out, _mm512_maskz_compress_epi32(mask, __m512i(lanes)));
  return __builtin_popcount(mask & 0xffff);
#elif defined(__AVX2__)
  store(out, __builtin_shuffle(lanes, load_widened(kSetBits.of + (mask & 255))));
  return __builtin_popcount(mask & 255);
#elif defined(__aarch64__)
  const Words order = load_widened(kSetBits.of + (mask & 15));
  store(out, vqtbl1q_u8(Bytes(lanes), Bytes(order * 0x04040404 + 0x03020100)));
  return __builtin_popcount(mask & 15);
#else
  int count = 0;
  for (int i = 0; i < kWordLanes; ++i) {
    store(static_cast<uint32_t*>(out) + count, lanes[i]);
    count += mask >> i & 1;
  }
  return count;
#endif
}

// The same for kRows bytes. It is set once for a mask, and used on many columns.
class ByteChoice {
 public:
#if defined(__AVX512VBMI2__)
  static constexpr int kRows = 64;
  void choose(uint64_t mask) { mask_ = mask; }
  void copy(const uint8_t* from, uint8_t* to) const {
    store(to, _mm512_maskz_compress_epi8(mask_, load<__m512i>(from)));
  }

 private:
  uint64_t mask_;
#else
  static constexpr int kRows = 16;
  void choose(uint64_t mask) {
    store(order_, kSetBits.of[mask & 255]), store(order_ + 8, uint64_t{0});
    store(order_ + __builtin_popcount(mask & 255), kSetBits.of[mask >> 8 & 255] + 0x0808080808080808);
  }
  void copy(const uint8_t* from, uint8_t* to) const {
#if defined(__AVX2__)
    store(to, _mm_shuffle_epi8(load<__m128i>(from), load<__m128i>(order_)));
#else
    store(to, __builtin_shuffle(load<Bytes>(from), load<Bytes>(order_)));
#endif
  }

 private:
  alignas(kRows) uint8_t order_[kRows];
#endif
};

// The bits from position i to the end of its word.
inline uint64_t bits_from(const uint64_t* bits, unsigned i) { return bits[i / 64] >> i % 64; }

// Writes the positions of the set bits among the first n, overrunning by up to 16, and returns their count.
// The bits from n to the end of its word must be clear.
inline int set_positions(const uint64_t* bits, int n, int32_t* out) {
  int count = 0;
  Words positions = lane_numbers<uint32_t>();
  for (int first = 0; first < n; first += 64) {
    uint64_t word = bits[first / 64];
    if (!word) {
      positions += 64;
      continue;
    }
    for (int i = 0; i < 64; i += kWordLanes, word >>= kWordLanes, positions += kWordLanes)
      count += store_chosen(out + count, positions, word);
  }
  return count;
}

// Packs n flags of 0 or 1 into bits and returns how many are set. `flags` needs room up to the next multiple
// of 64.
inline int pack_flags(uint8_t* flags, int n, uint64_t* bits) {
  std::memset(flags + n, 0, -n & 63);
  int count = 0;
  for (int first = 0; first < n; first += 64) {
    uint64_t word = 0;
    for (int i = 0; i < 64; i += kVectorBytes)
      word |= top_bits(Bytes(load<Words>(flags + first + i) << 7)) << i;
    count += __builtin_popcountll(bits[first / 64] = word);
  }
  return count;
}

// The reverse of pack_flags.
inline void unpack_flags(const uint64_t* bits, int n, uint8_t* flags) {
  for (int i = 0; i < n; i += 8) {
    const uint64_t spread = (bits_from(bits, i) & 0xff) * 0x0101010101010101 & 0x8040201008040201;
    store(flags + i, (spread + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101);
  }
}

}  // namespace
}  // namespace adagbdt
