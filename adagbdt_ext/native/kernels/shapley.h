// The hot loops of SHAP values: one split of a tree, for a few rows, at each point of a quadrature.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

constexpr int kShapleyRows = 64;

// One side of a split at one point. A row `joins` the side, `leaves` for the other one, or is `gone`: an
// earlier split on the same column sent it elsewhere.
struct SideTerms {
  double joins, leaves, gone;          // what the side multiplies its parent's product by
  double joins_credit, leaves_credit;  // what the column earns for each unit of the side's sum
};

struct SplitTerms {
  SideTerms left, right;
};

// 1 for the rows that join it, and otherwise 0; and (points, kShapleyRows) numbers. Both are read in whole
// vectors.
struct Side {
  double *joined, *values;
};

struct ShapleyKernels {
  // Sets the sides' values to their products.
  void (*descend)(const SplitTerms* terms, int points, int n, const double* product, Side left, Side right);
  // From the sides' sums: the split's own, and what it earns for its column in each row.
  void (*ascend)(const SplitTerms* terms, int points, int n, Side left, Side right, double* sum,
                 double* credit);
};

inline const ShapleyKernels& shapley_kernels() { return chosen_table<ShapleyKernels>(); }

}  // namespace adagbdt
