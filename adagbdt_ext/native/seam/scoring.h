// The work of a round that lies around the tree: gradients, leaf percentiles and validation.
#pragma once

#include "growth/row_leaves.h"
#include "seam/class_objective.h"

namespace adagbdt {

class Scoring {
 public:
  explicit Scoring(const Host& host) : host_(host) {}

  // Puts a faster objective in the place of the stock one that the booster was just given, if we have one.
  void adopt_objective();
  // Takes over the validation sets that were added since the last call.
  void adopt_validation_sets() const;
  // This worker's rows that the scores behind the last gradients classify correctly; nothing without classes.
  std::optional<int> correct_rows() const;

  // For L1, quantile and MAPE: each leaf's value becomes a percentile of its rows' residuals. If `bag` is not
  // null, only the rows whose bit is set in it count.
  void renew_leaves(lgb::Tree* tree, const RowLeaves& leaves, const uint64_t* bag, const double* score) const;

 private:
  const Host& host_;
  std::unique_ptr<ClassObjective> objective_;
};

}  // namespace adagbdt
