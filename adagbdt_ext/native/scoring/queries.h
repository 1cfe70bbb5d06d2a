// Lambdarank's gradients, and the metrics of ranked queries.
#pragma once

#include <optional>

#include "scoring/targets.h"

namespace adagbdt {

struct Queries {
  const int* starts;  // one more than there are queries
  int count;
};

struct Lambdarank {
  double sigmoid;
  bool normalised;
  int truncation;
  std::vector<double> gains;       // by label
  const double* inverse_best_dcg;  // by query
  // Fills in the unweighted gradients of a query whose scores are too far apart for floats, or not finite.
  std::function<void(int query, const double* score, float* g, float* h)> otherwise;
};

// Every label must have a gain.
void lambdarank_gradients(const Lambdarank& loss, const Queries& queries, const Targets& targets,
                          const double* score, float* g, float* h, int threads);

// Gets a query's labels from the highest score down, and adds its value at each cut-off to `sums`.
using QueryMetric = std::function<void(int query, const float* ranked, int size, double* sums)>;

// The sums over all queries; nothing if a score is NaN.
std::optional<std::vector<double>> sum_over_queries(const QueryMetric& metric, int cutoffs,
                                                    const Queries& queries, const float* label,
                                                    const double* score, int threads);

}  // namespace adagbdt
