// How many rows the concentration bounds ask for.
#pragma once

#include "sampling/options.h"

namespace adagbdt {

// The size that the rule names, which may exceed `total_rows`. For the gain rule it is the floor.
double bound_rows(const Options& options, double accuracy, double total_rows);

// What a class's trees so far say about its next one. Sums are over all rows.
struct Outlook {
  double gain, hessian, absolute_gradient, most_gain;

  // Near the loss itself, for squared error and for log loss alike.
  double loss() const { return hessian > 0 ? absolute_gradient * absolute_gradient / hessian : 0; }
};

// The outlook after one more tree; `before` is null for the first.
Outlook updated(const Outlook* before, Outlook latest);

// By a union bound, noise fakes no gain above twice this times its variance per hessian, with the confidence
// asked for.
double log_flukes(const Options& options, double log_candidates);

// A typical leaf value, before the learning rate.
double typical_value(const Outlook& outlook);

// The share of a tree's gain that sampling may waste. `progress` is the round's number times the learning
// rate. `mean_loss` is over the classes, or 0 if none has a tree yet.
double tolerated_share(const Options& options, const Outlook& outlook, double progress, int classes,
                       double mean_loss);

// The gain rule: the most variance that sampling may add to a leaf's sums, if it may waste `share`.
// `log_candidates` is the logarithm of the number of splits open to a node.
double tolerated_variance(const Options& options, const Outlook& outlook, double share, int leaves,
                          double log_candidates);

}  // namespace adagbdt
