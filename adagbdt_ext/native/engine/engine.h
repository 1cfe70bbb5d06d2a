// The method: each tree's features and rows, the attempts that it takes, and what it teaches the next.
#pragma once

#include "engine/feature_choice.h"

namespace adagbdt {

class Engine {
 public:
  ValuedTree next_tree(const Request& request);

  void set_leverage(std::vector<double> by_feature) { features_.set_leverage(std::move(by_feature)); }
  // Must be called when the rows change: what was packed of a table is kept from tree to tree.
  void forget_table() {
    builder_.emplace();
    features_.forget_table();
  }
  History& history() { return history_; }
  const RowLeaves& row_leaves() const { return builder_->row_leaves(); }

 private:
  FeatureChoice features_;
  RowSample sample_;
  Quantiser quantiser_;
  std::optional<TreeBuilder> builder_{std::in_place};
  History history_;
};

}  // namespace adagbdt
