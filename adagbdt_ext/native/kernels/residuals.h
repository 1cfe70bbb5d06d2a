// The hot loop of leaf percentiles.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

constexpr int kResidualSizes = 256;

struct ResidualKernels {
  // Grades each label - score from 0 to sizes - 1, a power of two. A higher residual never gets a lower
  // grade. Steps are finest near zero, where the percentiles of a fitted model lie.
  void (*grade)(const float* label, const double* score, int n, float typical, int sizes, uint8_t* grades);
};

inline const ResidualKernels& residual_kernels() { return chosen_table<ResidualKernels>(); }

}  // namespace adagbdt
