// The binned training data, column by column.
#pragma once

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

struct Column : ColumnData {
  int values;

  int at(int row) const {
    return wide ? static_cast<const uint16_t*>(data)[row] : static_cast<const uint8_t*>(data)[row];
  }
};

struct BinTable {
  int rows;
  std::vector<Feature> features;
  std::vector<Column> columns;
  std::vector<Buffer<uint8_t>> copies;  // the columns that could not be borrowed
};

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
