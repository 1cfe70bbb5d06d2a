// For loops that take one row to a lane, where the compiler's own vectors of a plain loop are much slower.
#pragma once

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

using Floats = Vector<float>;
using Integers = Vector<int32_t>;  // also what a comparison gives

// Runs body(first, count) over n rows, a vector at a time. But for the last call, `count` is a constant.
template <typename Body>
[[gnu::always_inline]] inline void for_lanes(int n, const Body& body) {
  int first = 0;
  for (; first + kWordLanes <= n; first += kWordLanes) body(first, kWordLanes);
  if (first < n) body(first, (n - first) % kWordLanes);
}

// The other lanes are 0.
[[gnu::always_inline]] inline Floats load_first(int count, const float* from) {
  Floats lanes{};
  std::memcpy(&lanes, from, count * sizeof *from);
  return lanes;
}

template <typename T, typename V>
[[gnu::always_inline]] inline void store_first(int count, T* to, V lanes) {
  std::memcpy(to, &lanes, count * sizeof *to);
}

// It takes no address, so that a loop's running sums stay in registers.
template <typename V>
inline auto total_of(V lanes) {
  auto total = lanes[0];
#pragma GCC unroll 16
  for (int i = 1; i < kWordLanes; ++i) total += lanes[i];
  return total;
}

inline Floats magnitudes(Floats x) { return Floats(Words(x) & INT32_MAX); }
inline Floats as_floats(Integers x) { return __builtin_convertvector(x, Floats); }
inline Integers truncated(Floats x) { return __builtin_convertvector(x, Integers); }

// The bits of the rows from `first` on, which is a multiple of the lanes.
inline unsigned lane_bits(const uint64_t* bits, unsigned first) {
  if constexpr (kWordLanes < 16) return bits_from(bits, first);
  return load<uint16_t>(reinterpret_cast<const uint8_t*>(bits) + first / 8);
}

// Like a comparison: all ones in the lanes whose bit is set.
inline Integers lanes_in(unsigned bits) { return (bits & 1 << lane_numbers<uint32_t>()) != 0; }

}  // namespace
}  // namespace adagbdt
