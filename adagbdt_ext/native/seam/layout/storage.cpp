#include "seam/layout/storage.h"

#include "io/sparse_bin.hpp"

namespace adagbdt {
namespace {

template <typename Value>
Entries entries_in(const Storage& storage, int rows) {
  Entries entries;
  if (!storage.sparse) {
    const auto* values = static_cast<const Value*>(storage.dense);
    for (int row = 0; row < rows; ++row) {
      const uint32_t value = storage.bits == 4 ? values[row / 2] >> row % 2 * 4 & 15 : values[row];
      if (value != 0) entries.push_back({row, value});
    }
    return entries;
  }
  // Each value comes with the step from the row before. Zeros only bridge the steps that exceed a byte.
  const auto& bin = *static_cast<const lgb::SparseBinIterator<Value>&>(*storage.iterator).bin_data_;
  const Value* values = bin.vals_.data();
  entries.reserve(bin.num_vals_ - std::count(values, values + bin.num_vals_, Value{0}));
  for (int i = 0, row = 0; i < bin.num_vals_; ++i) {
    row += bin.deltas_[i];
    if (values[i] != 0) entries.push_back({row, values[i]});
  }
  return entries;
}

}  // namespace

Storage::Storage(const lgb::Dataset& data, int group, int part) {
  lgb::BinIterator* created = nullptr;
  dense = data.GetColWiseData(group, part, &bits, &sparse, &created);
  iterator.reset(created);
}

Entries Storage::entries(int rows) const {
  return (bits <= 8    ? entries_in<uint8_t>
          : bits == 16 ? entries_in<uint16_t>
                       : entries_in<uint32_t>)(*this, rows);
}

}  // namespace adagbdt
