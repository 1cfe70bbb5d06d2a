// A split, restated on the stored values of one column.
#pragma once

#include <cstdint>

namespace adagbdt {

// A table in whole pages of this size can be looked up for many two-byte values at once.
constexpr int kTablePageBytes = 128;

struct Rule {
  int column;
  // Numeric: the values first .. first + length - 1, with `exception` toggled, go left if `inverted`
  // and otherwise right. The other values go the other way. The range is neither empty nor everything.
  int first, length, exception;  // exception: -1 for none
  bool inverted;
  const uint8_t* table;  // categorical: one bit per value, set for right; at least 32 bytes
  int pages = 0;         // the size of the table, if it is in whole pages
};

static inline bool in_table(const uint8_t* table, unsigned value) {
  return table[value / 8] >> value % 8 & 1;
}

static inline bool goes_right(const Rule& rule, int value) {
  if (rule.table) return in_table(rule.table, value);
  const bool in_range = value >= rule.first && value < rule.first + rule.length;
  return in_range ^ (value == rule.exception) ^ rule.inverted;
}

// A numeric rule as vectors test it: a value goes left if, plus `shift` and read as signed, it exceeds
// `last`.
struct RangeTest {
  uint16_t shift, last;
  uint16_t exception, other;  // the exception is first swapped for a value on the other side
  bool has_exception;
};

static inline RangeTest range_test(const Rule& rule, bool wide) {
  // Arithmetic wraps, so the values outside a range are a range too. The one that goes right is moved to the
  // bottom of the signed numbers, which all vector units can compare.
  const int lowest = wide ? 1 << 15 : 1 << 7;
  const int first = rule.inverted ? rule.first + rule.length : rule.first;
  const int length = rule.inverted ? -rule.length : rule.length;
  const bool excepts = rule.exception >= 0;
  return {uint16_t(lowest - first), uint16_t(lowest + length - 1), uint16_t(rule.exception),
          uint16_t(excepts && goes_right(rule, rule.exception) ? first : first + length), excepts};
}

}  // namespace adagbdt
