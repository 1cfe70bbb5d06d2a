// Turns a demand on the sample's size and noise into each row's chance of being drawn.
#pragma once

#include <limits>

#include "kernels/draws.h"
#include "sampling/gradients.h"
#include "sampling/options.h"
#include "support/parallel.h"

namespace adagbdt {

// Counts and sums are over all workers.
struct Demand {
  double total_rows;  // in the bag
  double least_rows;
  double most_variance = std::numeric_limits<double>::infinity();  // of the sampled sum of g + leaf_value * h
  double leaf_value = 0;      // a typical one: it sets how much a hessian matters beside a gradient
  double all_rows_above = 1;  // a share of the rows beyond which sampling is not worth its noise
};

// The smallest draw that meets the demand. Uniform draws without a bag have exactly their size, others on
// average.
Lottery plan_lottery(RowSampling sampling, const Demand& demand, const Gradients& gradients, uint64_t key,
                     const AllReduce& all_reduce, int threads);

inline bool takes_all_rows(const Lottery& lottery) { return lottery.least >= 1; }

}  // namespace adagbdt
