#pragma once

#include <cmath>
#include <cstdint>

#include "tables/table.h"

namespace adagbdt {

// A bit for each category.
struct CategoryBits {
  const uint32_t* words;
  size_t size;

  void add_to(std::vector<uint32_t>* all) const {
    if (all->size() < size) all->resize(size);
    for (size_t word = 0; word < size; ++word) (*all)[word] |= words[word];
  }

  template <typename Body>
  void for_each(const Body& body) const {
    for (size_t word = 0; word < size; ++word) {
      for (uint32_t bits = words[word]; bits; bits &= bits - 1) body(32 * word + __builtin_ctz(bits));
    }
  }
};

// The arrays of one LightGBM tree, by split. A child is a split's index, or ~leaf.
struct TreeView {
  enum Missing { kNone, kZero, kNan };  // which values follow `default_left`; otherwise NaN counts as 0

  int leaves;
  const int *left, *right, *column;
  const double* threshold;  // values up to it go left. For categories, an index into `set_starts`
  const int8_t* decision;
  const int* set_starts;
  const uint32_t* sets;  // a bit for each category that goes left
  const double* leaf_value;
  const int *rows, *leaf_rows;  // that reached a split, or a leaf, in training

  bool categorical(int split) const { return decision[split] & 1; }
  bool default_left(int split) const { return decision[split] & 2; }
  Missing missing(int split) const { return static_cast<Missing>(decision[split] >> 2 & 3); }
  CategoryBits left_categories(int split) const {
    const int* starts = set_starts + static_cast<int>(threshold[split]);
    return {sets + starts[0], static_cast<size_t>(starts[1] - starts[0])};
  }

  bool goes_left(int split, double value) const {
    if (categorical(split)) {
      const CategoryBits lefts = left_categories(split);
      if (!(value > -1 && value < 32.0 * lefts.size)) return false;
      const auto category = static_cast<unsigned>(value);
      return lefts.words[category / 32] >> category % 32 & 1;
    }
    if (std::abs(value) > kNearZero) return value <= threshold[split];
    const bool nan = std::isnan(value);
    if (missing(split) == kZero || (nan && missing(split) == kNan)) return default_left(split);
    return (nan ? 0 : value) <= threshold[split];
  }

  int leaf_of(const double* row) const {
    int node = leaves > 1 ? 0 : ~0;
    while (node >= 0) node = goes_left(node, row[column[node]]) ? left[node] : right[node];
    return ~node;
  }

  // Whether every split precedes those below it, as in any tree that LightGBM grew.
  bool in_order() const {
    bool ordered = true;
    for (int split = 0; split < leaves - 1; ++split)
      ordered &= ((left[split] < 0) | (left[split] > split)) & ((right[split] < 0) | (right[split] > split));
    return ordered;
  }
};

}  // namespace adagbdt
