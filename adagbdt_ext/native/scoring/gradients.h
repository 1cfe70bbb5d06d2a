// The gradients of objectives that look at one row at a time. Class k lies k * rows further on.
#pragma once

#include "kernels/losses.h"
#include "scoring/targets.h"

namespace adagbdt {

struct ClassLoss {
  int classes;                         // 1 for a binary loss
  std::vector<LogisticLoss> logistic;  // by class; empty for softmax
};

void regression_gradients(const RegressionLoss& loss, const Targets& targets, const double* score, float* g,
                          float* h, int threads);

// Returns the rows that the scores classify correctly. Softmax needs every label to name a class.
int class_gradients(const ClassLoss& loss, const Targets& targets, const double* score, float* g, float* h,
                    int threads);

int count_labels_outside(int classes, const Targets& targets, int threads);

}  // namespace adagbdt
