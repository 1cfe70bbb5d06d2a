// exp and log in forms that vectorise, each to within a few roundings, and sums in a fixed order.
#pragma once

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

// The terms of exp(r) from r^kFirst to r^kLast, divided by r^kFirst.
template <int kLast, int kFirst = 0, typename T>
inline T exponential_series(T r, double coefficient = 1) {
  if constexpr (kFirst == kLast) {
    return static_cast<T>(coefficient);
  } else {
    return exponential_series<kLast, kFirst + 1>(r, coefficient / (kFirst + 1)) * r +
           static_cast<T>(coefficient);
  }
}

// One choice, and not of a constant: GCC would work out all that follows for each limit, and choose again.
inline float within(float limit, float x) {
  return __builtin_fabsf(x) > limit ? __builtin_copysignf(limit, x) : x;
}
inline double within(double limit, double x) {
  return __builtin_fabs(x) > limit ? __builtin_copysign(limit, x) : x;
}

// exp(x) as 2^k * exp(r) with |r| <= ln(2) / 2. NaN stays NaN.
inline float exponential(float x) {
  constexpr float kLimit = 80;           // keeps the result and its inverse normal
  constexpr float kRounder = 0x1.8p23f;  // adding it leaves round(x) in the low bits
  x = within(kLimit, x);
  const float shifted = x * 1.44269504f + kRounder;
  const float k = shifted - kRounder;
  const float r = (x - k * 0.693359375f) + k * 2.12194440e-4f;  // ln 2 in two parts
  return exponential_series<7>(r) * bit_cast<float>((bit_cast<uint32_t>(shifted) + 127) << 23);
}

constexpr double kLn2 = 0.6931471805599453;

inline double exponential(double x) {
  constexpr double kLimit = 700, kRounder = 0x1.8p52;
  x = within(kLimit, x);
  const double shifted = x * (1 / kLn2) + kRounder;
  const double k = shifted - kRounder;
  const double r = (x - k * 0x1.62e42feep-1) - k * 0x1.a39ef35793c76p-33;
  return exponential_series<12>(r) * bit_cast<double>((bit_cast<uint64_t>(shifted) + 1023) << 52);
}

// 1 + z/3 + z^2/5 and so on.
template <int kLast, int kFirst = 0>
inline double odd_series(double z) {
  if constexpr (kFirst > kLast) {
    return 0;
  } else {
    return odd_series<kLast, kFirst + 1>(z) * z + 1.0 / (2 * kFirst + 1);
  }
}

// log(x) as k * ln(2) + 2 * atanh((m - 1) / (m + 1)) with m near 1. NaN unless x is positive and normal.
inline double logarithm(double x) {
  constexpr uint64_t kRootOfHalf = 0x3fe6a09e667f3bcd, kOne = 0x3ff0000000000000,
                     kTwoTo52 = 0x4330000000000000;
  const uint64_t bits = bit_cast<uint64_t>(x), exponent = (bits + (kOne - kRootOfHalf)) >> 52;
  const double k = bit_cast<double>(exponent | kTwoTo52) - (0x1p52 + 1023);
  const double m = bit_cast<double>(bits + kOne - (exponent << 52));
  const double t = (m - 1) / (m + 1), result = k * kLn2 + 2 * t * odd_series<9>(t * t);
  const uint64_t unfit = bits - bit_cast<uint64_t>(__DBL_MIN__) >= uint64_t{0x7fe} << 52;
  return bit_cast<double>(bit_cast<uint64_t>(result) | -unfit);  // a choice would keep loops from vectorising
}

template <typename V>
inline auto sum_of_lanes(V lanes) {
  using Lane = decltype(lanes[0] + 0);
  if constexpr (sizeof lanes == 2 * sizeof(Lane)) {
    return lanes[0] + lanes[1];
  } else {
    using Half = Vector<Lane, sizeof lanes / 2>;
    const auto* bytes = reinterpret_cast<const char*>(&lanes);
    return sum_of_lanes(load<Half>(bytes) + load<Half>(bytes + sizeof(Half)));
  }
}

inline double sum_of(const double* values, int n) {
  constexpr int kLanes = kLanesOf<double>;
  Vector<double> sums{};
  int i = 0;
  for (; i + kLanes <= n; i += kLanes) sums += load<Vector<double>>(values + i);
  double sum = sum_of_lanes(sums);
  for (; i < n; ++i) sum += values[i];
  return sum;
}

}  // namespace
}  // namespace adagbdt
