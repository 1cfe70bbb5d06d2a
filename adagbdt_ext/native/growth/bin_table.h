// The binned training data, column by column.
#pragma once

#include <algorithm>
#include <vector>

#include "growth/shape.h"
#include "kernels/kernels.h"
#include "support/buffer.h"

namespace adagbdt {

// Features that are never active in the same row may share a column. A feature's commonest bin is not
// stored: a row is in it whenever the column's value lies outside the feature's range.
struct Feature {
  int column;
  int origin;  // bin b is stored as origin + b
  int bins;
  int common_bin;
  int missing_bin;  // -1 for none, and for categories
  bool categorical;

  int first_stored_bin() const { return common_bin == 0; }
};

// A row of a sparse column whose value is not 0.
struct Entry {
  int row;
  uint32_t value;

  // Into a dense column that begins at `first_row`.
  void store(uint8_t* column, bool wide, int first_row) const {
    if (wide) {
      reinterpret_cast<uint16_t*>(column)[row - first_row] = static_cast<uint16_t>(value);
    } else {
      column[row - first_row] = static_cast<uint8_t>(value);
    }
  }
};
using Entries = std::vector<Entry>;  // by ascending row

inline Entries::const_iterator first_from(const Entries& entries, int row) {
  return std::partition_point(entries.begin(), entries.end(), [&](const Entry& e) { return e.row < row; });
}

// A sparse column has `entries` in place of `data`, and holds one feature.
struct Column : ColumnData {
  int values;
  const Entries* entries = nullptr;

  int at(int row) const {
    if (!entries)
      return wide ? static_cast<const uint16_t*>(data)[row] : static_cast<const uint8_t*>(data)[row];
    const auto found = first_from(*entries, row);
    return found != entries->end() && found->row == row ? found->value : 0;
  }
};

struct BinTable {
  int rows;
  std::vector<Feature> features;
  std::vector<Column> columns;          // the dense ones first
  std::vector<Buffer<uint8_t>> copies;  // the dense columns that could not be borrowed
  std::vector<Entries> entries{};       // of the sparse columns

  int dense_columns() const { return static_cast<int>(columns.size() - entries.size()); }
};

// Of a few rows spread over the table, at no fixed period.
double share_of_zeros(const Column& column, int rows);

// A Rule with the table that it points to.
class OwnedRule {
 public:
  OwnedRule(const BinTable& table, const Split& split);
  OwnedRule(OwnedRule&&) = default;

  const Rule& get() const { return rule_; }
  bool goes_right(int value) const { return adagbdt::goes_right(rule_, value); }

 private:
  Rule rule_{};
  std::vector<uint8_t> bits_;
};

}  // namespace adagbdt
