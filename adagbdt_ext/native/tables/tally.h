// The distinct values of a sample, and how often each occurs.
#pragma once

#include <vector>

#include "support/buffer.h"

namespace adagbdt {

// Keeps its memory from column to column.
class Tally {
 public:
  // T is float or double, and no value is zero.
  template <typename T>
  void count(const T* sample, int n);

  std::vector<double> values;  // ascending, without NaN
  std::vector<int> counts;
  int nans = 0;

 private:
  template <typename T>
  bool count_by_hash(const T* sample, int n);
  template <typename T>
  void count_by_sorting(const T* sample, int n);

  Buffer<uint64_t> keys_, spare_;
  std::vector<int> slot_counts_;
};

}  // namespace adagbdt
