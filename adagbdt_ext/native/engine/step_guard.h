// Under a log or logit link, a leaf with almost no hessian gets a Newton step far past its optimum, and
// training can diverge from there. A long step can also be sound, as when a rare event follows a clean rule.
// The leaf's real loss tells the two apart.
#pragma once

#include <cmath>

#include "sampling/gradients.h"
#include "support/parallel.h"

namespace adagbdt {

// Enough about a loss to follow a row's gradient along its score, from the gradient and hessian at the start.
struct Link {
  enum Kind {
    kNone,
    kLogit,      // of labels 0 and 1; softmax is that for one class against the others
    kSoftLogit,  // of labels from 0 to 1
    kLog         // Tweedie losses: Poisson has the power 1, and gamma 2
  } kind = kNone;
  double sharpness = 1;       // the link is applied to this multiple of the score
  double hessian_factor = 1;  // LightGBM's hessian over the true one
  double power = 1;
};

// Steps up to this long, in the link's units, are never changed: a factor of 20 in the odds or the mean.
constexpr double kTrustedStep = 3;

struct GuardedRows {
  Gradients gradients;
  const double* score;
  double mean_gain;       // of g^2 / h, over all workers
  double log_candidates;  // of the number of splits that the search chose from, over the chance of a fluke
};

// Shortens each change of a score that is beyond the trusted length to where its leaf's loss stops falling,
// and to the trusted length if so few rows pull further that the search may have collected them by luck.
// `members` holds each leaf's rows.
void shorten_steps(const Link& link, const GuardedRows& rows, const std::vector<std::vector<int>>& members,
                   std::vector<double>* steps, const AllReduce& all_reduce, int threads);

inline bool is_trusted(const Link& link, double step) {
  return link.kind == Link::kNone || std::abs(step) * link.sharpness <= kTrustedStep;
}

}  // namespace adagbdt
