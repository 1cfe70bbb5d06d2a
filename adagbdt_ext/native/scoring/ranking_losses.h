// The gradients of lambdarank and rank_xendcg.
#pragma once

#include "scoring/queries.h"

namespace adagbdt {

// What being shown at a position adds to a row's score.
struct PositionBiases {
  const int* position;                                         // by row
  const float* bias;                                           // by position
  std::function<void(const float* g, const float* h)> update;  // for the caller, after each round
};

struct Lambdarank {
  Queries queries;
  double sigmoid;
  bool normalised;
  int truncation;
  std::vector<double> gains;       // by label
  const double* inverse_best_dcg;  // by query
  // Fills in the unweighted gradients of a query whose scores are too far apart for floats, or not finite.
  std::function<void(int query, const double* score, float* g, float* h)> otherwise;
  std::optional<PositionBiases> biases;
};

struct Xendcg {
  Queries queries;
  std::function<void(int query, int count, double* numbers)> draw;  // the query's next ones, from 0 to 1
};

// Every label must have a gain.
void lambdarank_gradients(const Lambdarank& loss, const Targets& targets, const double* score, float* g,
                          float* h, int threads);

void xendcg_gradients(const Xendcg& loss, const Targets& targets, const double* score, float* g, float* h,
                      int threads);

}  // namespace adagbdt
