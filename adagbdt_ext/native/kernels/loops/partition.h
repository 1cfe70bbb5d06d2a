// Dividing a node's sampled rows between its children.
#pragma once

#include "kernels/loops/rules.h"

namespace adagbdt {
namespace {

// Near the root a node holds so many of a column's rows that it pays to test them all, and to pick out bits.
constexpr uint32_t kLongestMeanGap = kWordLanes;

template <typename Bin>
int test_close_rows(const Rule& rule, const Bin* column, const uint32_t* rows, int n, uint64_t* rights) {
  constexpr uint32_t kWindow = 8 * kVectorBytes;
  uint64_t all[(kLongestMeanGap * kBlockRows + kWindow) / 64];
  const uint32_t origin = rows[0];
  test_values(rule, column + origin, rows[n - 1] - origin + 1, all);
  const auto one_by_one = [&](int begin, int end) {
    uint64_t bits = 0;
    for (int i = end - 1; i >= begin; --i) bits = 2 * bits + (bits_from(all, rows[i] - origin) & 1);
    return bits;
  };
  const auto one_vector = [&](int i) -> uint64_t {
    const uint32_t byte = (rows[i] - origin) / 8, start = origin + 8 * byte;
    if (rows[i + kWordLanes - 1] - start >= kWindow) return one_by_one(i, i + kWordLanes);
    const Words places = load<Words>(rows + i) - start,
                window = load<Words>(reinterpret_cast<char*>(all) + byte);
    return top_bits(__builtin_shuffle(window, places >> 5) << (~places & 31));
  };
  int count = 0, done = 0;
  for (; done + 64 <= n; done += 64) {
    uint64_t word = 0;
    for (int i = 0; i < 64; i += kWordLanes) word |= one_vector(done + i) << i;
    count += __builtin_popcountll(rights[done / 64] = word);
  }
  return done == n ? count : count + __builtin_popcountll(rights[done / 64] = one_by_one(done, n));
}

template <typename Bin>
int test_far_rows(const Rule& rule, const Bin* column, size_t stride, const uint32_t* rows, int n,
                  uint64_t* rights) {
  Bin values[kBlockRows];
#pragma GCC unroll 8
  for (int i = 0; i < n; ++i) values[i] = scalar(column[rows[i] * stride]);
  return test_values(rule, values, n, rights);
}

int test_rows(const Rule& rule, StridedColumn column, const uint32_t* rows, int n, uint64_t* rights) {
  const bool close = kCanShuffle && column.stride == 1 && tests_by_vector(rule, column.wide) &&
                     rows[n - 1] - rows[0] < kLongestMeanGap * n;
  int count;
  with_width(column.data, column.wide, [&](auto* values) {
    count = close ? test_close_rows(rule, values, rows, n, rights)
                  : test_far_rows(rule, values, column.stride, rows, n, rights);
  });
  return count;
}

void split_rows(const uint32_t* rows, const uint64_t* rights, int n, uint32_t* left, uint32_t* right) {
  // Whole-vector stores overrun, and what follows either side may belong to another thread.
  alignas(64) uint32_t lefts[kBlockRows + kWordLanes], others[kBlockRows + kWordLanes];
  size_t to_left = 0, to_right = 0;
  int done = 0;
  for (; done + 64 <= n; done += 64) {
    uint64_t word = rights[done / 64];
    for (int i = 0; i < 64; i += kWordLanes, word >>= kWordLanes) {
      const auto numbers = load<Words>(rows + done + i);
      store_chosen(lefts + to_left, numbers, ~word);
      to_right += store_chosen(others + to_right, numbers, word);
      to_left = done + i + kWordLanes - to_right;
    }
  }
  for (; done < n; ++done) {
    lefts[to_left] = others[to_right] = rows[done];
    to_right += bits_from(rights, done) & 1;
    to_left = done + 1 - to_right;
  }
  std::memcpy(left, lefts, to_left * sizeof *left);
  std::memcpy(right, others, to_right * sizeof *right);
}

}  // namespace
}  // namespace adagbdt
