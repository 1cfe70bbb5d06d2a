#include "tables/binner.h"

#include <climits>
#include <cmath>
#include <cstring>

namespace adagbdt {
namespace {

constexpr int kMostTabled = 1 << 18;

// A float exceeds this just if it exceeds the edge. Half are rounded up at first, so there is no branch.
float round_down(double edge) {
  auto nearest = static_cast<float>(edge);
  uint32_t bits;
  std::memcpy(&bits, &nearest, sizeof bits);
  bits += (nearest > edge) * (std::signbit(nearest) ? 1 : -1);
  std::memcpy(&nearest, &bits, sizeof bits);
  return nearest;
}

}  // namespace

Binner Binner::numeric(std::vector<double> edges, int nan_code, bool floats) {
  Binner binner;
  while (edges.size() >> binner.levels_) ++binner.levels_;
  const int size = 1 << binner.levels_;
  binner.nodes_.assign(size + kEdgeOverrun, INFINITY);
  // Doubles are rounded like their edges. That keeps their order, but for ties, which bin_as settles.
  for (size_t rank = 1; rank <= edges.size(); ++rank) {
    const double edge = edges[rank - 1];
    binner.nodes_[(size + rank) >> (__builtin_ctz(rank) + 1)] = floats ? round_down(edge) : edge;
  }
  binner.edges_ = std::move(edges);
  binner.nan_code_ = nan_code;
  return binner;
}

Binner Binner::categorical(const std::vector<int>& categories) {
  Binner binner;
  binner.code_of_.resize(1);
  for (size_t i = 0; i < categories.size(); ++i) {
    if (const size_t category = categories[i]; category < kMostTabled) {
      binner.code_of_.resize(std::max(binner.code_of_.size(), category + 2));
      binner.code_of_[category] = i + 1;
    } else {
      binner.large_codes_.emplace_back(category, i + 1);
    }
  }
  std::sort(binner.large_codes_.begin(), binner.large_codes_.end());
  return binner;
}

template <typename T>
void Binner::bin_as(const Table& table, int column, int first_row, int n, uint16_t* codes) const {
  alignas(64) T buffer[kBlockRows];
  const T* values = table.read(column, first_row, n, buffer);
  if (code_of_.empty()) {
    if (!value_kernels<T>().rank({nodes_.data(), levels_, nan_code_}, values, n, codes)) return;
    for (int i = 0; i < n; ++i) {
      if (codes[i] == kTied) codes[i] = edges_below(edges_, values[i]);
    }
    return;
  }
  value_kernels<T>().look_up(code_of_.data(), code_of_.size() - 1, values, n, codes);
  if (large_codes_.empty()) return;
  for (int i = 0; i < n; ++i) {
    if (values[i] >= kMostTabled) codes[i] = code(values[i]);
  }
}

void Binner::bin(const Table& table, int column, int first_row, int n, uint16_t* codes) const {
  if (table.fits_floats(column)) return bin_as<float>(table, column, first_row, n, codes);
  bin_as<double>(table, column, first_row, n, codes);
}

int Binner::category_code(double value) const {
  if (!(value > -1 && value < INT_MAX + 1.0)) return 0;
  const int category = static_cast<int>(value);
  if (category < static_cast<int>(code_of_.size()) - 1) return code_of_[category];
  const auto found = std::lower_bound(large_codes_.begin(), large_codes_.end(), std::pair(category, 0));
  return found != large_codes_.end() && found->first == category ? found->second : 0;
}

}  // namespace adagbdt
