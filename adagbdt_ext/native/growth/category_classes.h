// One-byte stand-ins for columns of over 256 categories, whose own steps visit rows one by one.
#pragma once

#include <array>
#include <deque>

#include "growth/bin_table.h"

namespace adagbdt {

// The values of a column that some steps all treat alike form a class. A row's class is looked up once, and
// those steps test it instead of the value.
class CategoryClasses {
 public:
  struct Grouping {
    int column;
    std::vector<uint8_t> class_of;  // by value
  };

  // Restates the steps where that saves time. Their rules then point into this, and name grouping i as the
  // column i past the table's last.
  CategoryClasses(const BinTable& table, std::vector<Step>* steps);

  const std::vector<Grouping>& groupings() const { return groupings_; }

 private:
  std::vector<Grouping> groupings_;
  std::deque<std::array<uint8_t, 32>> tables_;
};

}  // namespace adagbdt
