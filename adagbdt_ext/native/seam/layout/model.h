// What prediction reads of a booster's private members.
#pragma once

#include <LightGBM/utils/yamc/alternate_shared_mutex.hpp>
#include <shared_mutex>

#include "seam/layout/host.h"
#include "tables/tree_view.h"

namespace adagbdt {

// Holds the lock that LightGBM's own prediction takes, so that no other thread edits the trees meanwhile.
class Model {
 public:
  Model(void* booster_handle, int start_iteration, int iterations);

  int columns() const;
  int classes() const { return host_.trees_per_iteration(); }
  // Whether a score is a sum of leaf values, one for each class.
  bool plain() const;
  const std::vector<TreeView>& trees() const { return trees_; }
  // Turns the raw scores of some rows into predictions, in place.
  void convert(double* scores, int rows) const;

 private:
  Host host_;
  std::shared_lock<yamc::alternate::shared_mutex> lock_;
  std::vector<TreeView> trees_;
  bool linear_ = false;
};

}  // namespace adagbdt
