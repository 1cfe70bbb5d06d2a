// Turns one column's values into codes below kTied.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "tables/table.h"

namespace adagbdt {

class Binner {
 public:
  // A value's code is the number of `edges` below it. They ascend. `floats`: see Table::fits_floats.
  static Binner numeric(std::vector<double> edges, int nan_code, bool floats);
  // A value whose whole part is categories[i] has code i + 1. All others have code 0.
  static Binner categorical(const std::vector<int>& categories);

  // n is at most kBlockRows, and `codes` has room for that many.
  void bin(const Table& table, int column, int first_row, int n, uint16_t* codes) const;
  int code(double value) const;
  const std::vector<double>& edges() const { return edges_; }

 private:
  int category_code(double value) const;
  template <typename T>
  void bin_as(const Table& table, int column, int first_row, int n, uint16_t* codes) const;

  std::vector<double> edges_;
  std::vector<float> nodes_;
  int levels_ = 0, nan_code_ = 0;
  std::vector<uint16_t> code_of_;                 // by category, and a last 0; empty if numeric
  std::vector<std::pair<int, int>> large_codes_;  // ascending categories beyond that table, and their codes
};

// std::lower_bound without its branches, half of which would be mispredicted.
inline int edges_below(const double* edges, size_t count, double value) {
  if (count == 0) return 0;
  size_t first = 0;
  for (size_t size = count; size > 1; size -= size / 2)
    first += (edges[first + size / 2 - 1] < value) * (size / 2);
  return first + (edges[first] < value);
}

inline int edges_below(const std::vector<double>& edges, double value) {
  return edges_below(edges.data(), edges.size(), value);
}

inline int Binner::code(double value) const {
  if (!code_of_.empty()) return category_code(value);
  return std::isnan(value) ? nan_code_ : edges_below(edges_, value);
}

}  // namespace adagbdt
