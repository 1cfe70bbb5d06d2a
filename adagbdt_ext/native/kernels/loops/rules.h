// Testing a column's values against a split.
#pragma once

#include "kernels/kernels.h"
#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

inline bool table_bit(const uint8_t* table, unsigned value) { return table[value / 8] >> (value % 8) & 1; }

template <typename Bin>
void look_up(const uint8_t* table, const Bin* values, int n, uint8_t* __restrict flags) {
  int i = 0;
  if constexpr (sizeof(Bin) == 1) {
    using Bytes = uint8_t __attribute__((vector_size(32)));
    const Bytes powers = {1, 2, 4, 8, 16, 32, 64, 128};
    Bytes bits, bins;
    std::memcpy(&bits, table, sizeof bits);
    for (; i + 32 <= n; i += 32) {
      std::memcpy(&bins, values + i, sizeof bins);
      const Bytes hit = __builtin_shuffle(bits, bins >> 3) & __builtin_shuffle(powers, bins & 7);
      const auto flag = (hit != 0) & 1;
      std::memcpy(flags + i, &flag, sizeof flag);
    }
  }
  for (; i < n; ++i) flags[i] = table_bit(table, values[i]);
}

// The values first .. first + reach that a numeric rule sends right. Arithmetic wraps, so the values outside
// a range are a range too.
template <typename Bin>
struct Range {
  explicit Range(const Rule& rule)
      : first(rule.inverted ? rule.first + rule.length : rule.first),
        reach(rule.inverted ? -rule.length - 1 : rule.length - 1) {}
  Bin first, reach;
};

// Calls body(goes_right), with the cheapest test of values[i] that the rule allows.
template <typename Bin, typename Body>
inline void with_test(const Rule& rule, const Bin* values, int n, const Body& body) {
  if (rule.table) {
    uint8_t flags[kBlockRows];
    look_up(rule.table, values, n, flags);
    return body([bytes = &flags[0]](int i) { return bytes[i] != 0; });
  }
  const Range<Bin> right(rule);
  const auto exception = static_cast<Bin>(rule.exception);
  const auto in_range = [=](int i) { return static_cast<Bin>(values[i] - right.first) <= right.reach; };
  if (rule.exception < 0) return body(in_range);
  body([=](int i) { return in_range(i) != (values[i] == exception); });
}

}  // namespace
}  // namespace adagbdt
