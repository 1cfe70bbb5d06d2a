// The hot loops of metrics.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

// How scores become predictions.
struct OutputLink {
  enum Kind { kIdentity, kExponential, kLogistic, kSoftmax } kind = kIdentity;
  double sigmoid = 1;
};

struct RowMetric {
  enum Kind {
    kL2,
    kL1,
    kQuantile,
    kHuber,
    kMape,
    kPoisson,
    kGamma,
    kGammaDeviance,
    kTweedie,
    kBinaryLogLoss,
    kBinaryError,
    kCrossEntropy,
    kMultiLogLoss,
    kMultiError
  } kind;
  double parameter = 0;  // alpha, Tweedie's power, or how many classes may be tried
  int classes = 1;
};

constexpr int kScoreWindow = 8;

struct MetricKernels {
  // The weighted sum of the rows' losses; not finite if a prediction is outside the metric's domain. `weight`
  // may be null. The scores of class k lie k * stride further on.
  double (*total_loss)(const RowMetric&, const OutputLink&, size_t stride, const double* score,
                       const float* label, const float* weight, int n);
  // Among the kScoreWindow values from first[i] on, the weight below score[i] plus `tie_share` of the weight
  // equal to it. `weights` may be null.
  void (*weigh_windows)(const double* values, const float* weights, const int* first, const double* score,
                        int n, double tie_share, double* below);
};

inline const MetricKernels& metric_kernels() { return chosen_table<MetricKernels>(); }

}  // namespace adagbdt
