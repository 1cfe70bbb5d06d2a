// The work of a round that lies around the tree: gradients, leaf percentiles and validation.
#pragma once

#include "growth/row_leaves.h"
#include "scoring/percentiles.h"
#include "seam/metrics.h"
#include "seam/objective.h"

namespace adagbdt {

class Scoring {
 public:
  explicit Scoring(const Host& host) : host_(host) {}

  // Puts a faster objective in the place of the stock one that the booster was just given, if we have one.
  void adopt_objective();
  // Takes over the validation sets and metrics that were added since the last call.
  void adopt_validation_sets();
  // This worker's rows that the scores behind the last gradients classify correctly; nothing without classes.
  std::optional<int> correct_rows() const;

  // For L1, quantile and MAPE: each leaf's value becomes a percentile of its rows' residuals. If `bag` is not
  // null, only the rows whose bit is set in it count.
  void renew_leaves(lgb::Tree* tree, const RowLeaves& leaves, const uint64_t* bag, const double* score) const;

 private:
  const Host& host_;
  std::unique_ptr<Objective> objective_;
  Metrics metrics_;
  std::optional<LeafPercentile> percentile_;
  mutable Percentiles percentiles_;
};

}  // namespace adagbdt
