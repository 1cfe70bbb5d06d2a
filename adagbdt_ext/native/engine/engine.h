// The method: each tree's features and rows, the attempts that it takes, and what it teaches the next.
#pragma once

#include "engine/feature_choice.h"

namespace adagbdt {

class Engine {
 public:
  ValuedTree next_tree(const Request& request);

  void set_leverage(std::vector<double> by_feature) { features_.set_leverage(std::move(by_feature)); }
  History& history() { return history_; }
  const RowLeaves& row_leaves() const { return builder_.row_leaves(); }

 private:
  FeatureChoice features_;
  RowSample sample_;
  Quantiser quantiser_;
  TreeBuilder builder_;
  History history_;
};

}  // namespace adagbdt
