// The hot loops of objectives.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

struct LogisticLoss {
  float sigmoid, negative_weight, positive_weight;
  int positive_label;  // -1: every label above zero
};

struct LossKernels {
  // Scores, gradients and hessians of class k lie k * stride further on.
  void (*logistic)(const LogisticLoss&, const double* score, const float* label, const float* weight, int n,
                   float* g, float* h);
  void (*softmax)(int classes, size_t stride, const double* score, const float* label, const float* weight,
                  int n, float* g, float* h);
  int (*count_correct)(int classes, size_t stride, const double* score, const float* label, int n);
};

inline const LossKernels& loss_kernels() { return chosen_table<LossKernels>(); }

}  // namespace adagbdt
