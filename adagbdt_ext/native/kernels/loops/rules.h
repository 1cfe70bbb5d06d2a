// goes_right() of kernels/rule.h, on many values at once.
#pragma once

#include "kernels/kernels.h"
#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

// Calls body(goes_left) with the cheapest test that the rule allows. The test takes a Vector<Bin>, and gives
// all ones or all zeros in each lane. Two-byte categories have no such test.
template <typename Bin, typename Body>
__attribute__((always_inline)) inline void with_test(const uint8_t* table, const RangeTest& range,
                                                     const Body& body) {
  using Values = Vector<Bin>;
  using Signed = decltype(Values{} == 0);
  if constexpr (sizeof(Bin) == 1) {
    if (table) return body([rights = ByteSet(table)](Values x) { return rights.lacks(x); });
  }
  const Values shift = splat<Bin>(range.shift), last = splat<Bin>(range.last);
  const auto beyond = [=](Values x) { return Signed(x + shift) > Signed(last); };
  if (!range.has_exception) return body(beyond);
  const Values exception = splat<Bin>(range.exception), other = splat<Bin>(range.other);
  body([=](Values x) { return beyond(x == exception ? other : x); });
}

template <typename Bin, typename Body>
__attribute__((always_inline)) inline void with_test(const Rule& rule, const Body& body) {
  with_test<Bin>(rule.table, range_test(rule, sizeof(Bin) == 2), body);
}

// Two-byte categories can be looked up by vector if two vectors, which one shuffle reaches, hold a page.
constexpr bool kShufflesPages = 2 * kVectorBytes == kTablePageBytes;
inline bool tests_by_vector(const Rule& rule, bool wide) {
  return !wide || !rule.table || (kShufflesPages && rule.pages > 0);
}

// Sets a bit for each value that is in the rule's table.
constexpr int kPagedValues = 256;
inline void look_up_by_page(const Rule& rule, const uint16_t* values, uint64_t* bits) {
  using Values = Vector<uint16_t>;
  constexpr int kLanes = kLanesOf<uint16_t>, kVectors = kPagedValues / kLanes;
  const auto at = [=](int v) { return load<Values>(values + v * kLanes); };
  Values words[kVectors] = {};
  for (int page = 0; page < rule.pages; ++page) {
    const uint8_t* table = rule.table + page * kTablePageBytes;
    const Values low = load<Values>(table), high = load<Values>(table + kVectorBytes);
    const Values first = splat<uint16_t>(page * kTablePageBytes * 8);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v)
      words[v] = at(v) >= first ? __builtin_shuffle(low, high, at(v) / 16) : words[v];
  }
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v)
    store(reinterpret_cast<uint32_t*>(bits) + v, top_bits(words[v] << (~at(v) & 15)));
}

// Sets a bit for each of any number of values that goes right, clears the rest of the last word, and returns
// their count.
template <typename Bin>
int test_values(const Rule& rule, const Bin* values, int n, uint64_t* rights) {
  int done = 0, count = 0;
  if (sizeof(Bin) == 1 || !rule.table) {
    with_test<Bin>(rule, [&](auto goes_left) {
      const auto test_64 = [&](const Bin* from) {
        int8_t lefts[64];
        for (int i = 0; i < 64; i += kLanesOf<Bin>) {
          const auto lanes = goes_left(load<Vector<Bin>>(from + i));
          store(lefts + i, __builtin_convertvector(lanes, Vector<int8_t, kLanesOf<Bin>>));
        }
        uint64_t word = 0;
        for (int i = 0; i < 64; i += kVectorBytes) word |= top_bits(load<Bytes>(lefts + i)) << i;
        return ~word;
      };
      for (; done + 64 <= n; done += 64)
        count += __builtin_popcountll(rights[done / 64] = test_64(values + done));
      if (done == n) return;
      Bin rest[64] = {};
      std::memcpy(rest, values + done, (n - done) * sizeof(Bin));
      count += __builtin_popcountll(rights[done / 64] = test_64(rest) & ~(~uint64_t{0} << (n - done)));
    });
    return count;
  }
  if constexpr (kShufflesPages && sizeof(Bin) == 2) {
    for (; rule.pages > 0 && done + kPagedValues <= n; done += kPagedValues)
      look_up_by_page(rule, values + done, rights + done / 64);
    for (int i = 0; i < done / 64; ++i) count += __builtin_popcountll(rights[i]);
  }
  for (; done < n; done += 64) {
    uint64_t word = 0;
    for (int i = lesser(n - done, 64) - 1; i >= 0; --i)
      word = 2 * word + in_table(rule.table, values[done + i]);
    count += __builtin_popcountll(rights[done / 64] = word);
  }
  return count;
}

}  // namespace
}  // namespace adagbdt
