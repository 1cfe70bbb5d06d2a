// Predicts a table kMaskRows rows at a time: bins them, marks who goes right at each threshold, and routes
// the marks. A forest is built from the model's trees for one call and then dropped, so it cannot outlive an
// edit.
#pragma once

#include <functional>

#include "support/buffer.h"
#include "support/parallel.h"
#include "tables/tree_route.h"

namespace adagbdt {

class Forest {
 public:
  // Whether there are rows enough to repay building one.
  static bool pays(int rows, const std::vector<TreeView>& trees, int threads);

  // See Pages for `flush`.
  Forest(const AnyTable& table, const std::vector<TreeView>& trees, bool flush, int threads);
  bool usable() const { return usable_; }

  // Tree t belongs to class t % classes, and a class's trees are added in order. `out` is (rows, classes).
  // Calls finish(block) for each block of rows while its sums are in cache.
  void sum(int classes, double* out, const std::function<void(Block)>& finish) const;
  // `out` is (rows, trees).
  void find_leaves(int32_t* out) const;

 private:
  template <typename T, typename Compute, typename Finish>
  void fill_rows(int width, T* out, const Compute& compute, const Finish& finish) const;

  int rows_, threads_;
  Pages pages_;
  bool usable_;
  std::vector<TreeRoute> routes_;
};

}  // namespace adagbdt
