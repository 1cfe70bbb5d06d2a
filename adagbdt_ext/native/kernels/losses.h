// The hot loops of objectives that look at one row at a time.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

// Few enough for all classes' scores to stay in cache between passes.
constexpr int kLossRows = 256;

struct LogisticLoss {
  float sigmoid, negative_weight, positive_weight;
  int positive_label;  // -1: every label above zero
};

struct RegressionLoss {
  enum Kind { kL2, kL1, kHuber, kFair, kQuantile, kMape, kPoisson, kGamma, kTweedie, kCrossEntropy } kind;
  double parameter = 0;  // alpha, fair_c, the factor on Poisson's hessian, or Tweedie's power
};

// `weight` may be null. Scores, gradients and hessians of class k lie k * stride further on.
struct LossKernels {
  void (*regression)(const RegressionLoss&, const double* score, const float* label, const float* weight,
                     int n, float* g, float* h);
  // These take at most kLossRows rows, and return those that the scores classify correctly.
  int (*logistic)(const LogisticLoss&, const double* score, const float* label, const float* weight, int n,
                  float* g, float* h);
  int (*softmax)(int classes, size_t stride, const double* score, const float* label, const float* weight,
                 int n, float* g, float* h);
  int (*count_correct)(int classes, size_t stride, const double* score, const float* label, int n);
};

inline const LossKernels& loss_kernels() { return chosen_table<LossKernels>(); }

}  // namespace adagbdt
