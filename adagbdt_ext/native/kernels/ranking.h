// The hot loops over the rows of one query.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

constexpr int kMostCountedRows = 384;  // counting is quadratic, and sorting wins beyond this

// A query's rows from the highest score down. Each array has finite values for kOverrun places past `size`.
struct RankedRows {
  static constexpr int kOverrun = 16;
  int size;
  int top;  // every pair has one row among this many
  float sigmoid;
  bool damped;                                   // a pair counts less the further apart its scores are
  const float *score, *label, *gain, *discount;  // |sigmoid * score| is at most 40
  float *odds, *g, *h;                           // outputs
};

struct RankingKernels {
  // The rows from the highest score down, equal ones in their own order. No score may be NaN.
  void (*order)(const double* score, int n, int* rows);
  // Lambdarank's gradients before scaling. Returns the sum of the pairs' pulls.
  float (*pull_pairs)(const RankedRows&);
  // For two rows or more, of any number. `room` has 3n places, and the first n hold random numbers.
  void (*xendcg)(const double* score, const float* label, int n, double* room, float* g, float* h);
};

inline const RankingKernels& ranking_kernels() { return chosen_table<RankingKernels>(); }

}  // namespace adagbdt
