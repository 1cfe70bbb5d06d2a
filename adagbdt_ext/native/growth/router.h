// One thread's routing of runs of rows: it brings their columns to where the kernel reads them fastest.
#pragma once

#include "growth/category_classes.h"
#include "growth/column_window.h"

namespace adagbdt {

class alignas(64) Router {
 public:
  // `steps` must outlive this.
  Router(const BinTable& table, const CategoryClasses& classes, const std::vector<Step>& steps);

  // At most kRouteRows rows.
  void route(int first_row, int size, void* leaves, bool wide);

 private:
  struct Source {
    const Column* column;
    const uint8_t* class_of = nullptr;  // if its steps read the classes of its values
    std::vector<int> readers{};         // steps
    ColumnWindow window{};              // of a sparse column
    uint8_t* page = nullptr;            // the copy of a dense one that many steps read, or its classes
  };
  void plan_prefetches();

  std::vector<PlannedStep> steps_;
  std::vector<Source> sources_;
  Buffer<uint8_t> pages_;
};

}  // namespace adagbdt
