// The areas under the ROC and the precision-recall curves.
#pragma once

#include <optional>

#include "scoring/score_table.h"
#include "scoring/targets.h"

namespace adagbdt {

// Keeps its memory from round to round. Both give nothing if a score is not finite or a class has no weight.
class Curves {
 public:
  std::optional<double> auc(const Targets& targets, const double* score, int threads);
  std::optional<double> average_precision(const Targets& targets, const double* score, int threads);

 private:
  bool separate(const Targets& targets, const double* score, int threads);

  Buffer<double> values_;
  Buffer<float> weights_;
  Scores positives_, negatives_;
  ScoreTable table_, positive_table_;
};

}  // namespace adagbdt
