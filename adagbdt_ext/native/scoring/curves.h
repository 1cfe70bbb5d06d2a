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
  bool count_classes(const Targets& targets, const double* score, int threads);
  bool tabulate(bool positive, const Targets& targets, const double* score, int threads);

  std::vector<int> positives_before_;  // by block of rows, and in all
  Buffer<double> values_;
  Buffer<float> weights_;
  ScoreTable tables_[2];  // of the negative and the positive rows
};

}  // namespace adagbdt
