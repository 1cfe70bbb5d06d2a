// The hot loops of the row draw.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

// Which rows a tree gets, and with what probability q.
struct Lottery {
  uint64_t key = 0;
  bool uniform = true;
  uint32_t last_ticket = UINT32_MAX;        // uniform: tickets up to this one win, and q = least
  float per_gradient = 0, per_hessian = 0;  // otherwise q = |(g * per_gradient, h * per_hessian)|,
  float least = 1;                          // held within [least, 1]
};

struct DrawTotals {
  int rows = 0;
  float gradient = 0, hessian = 0;    // sums of |g| / q and |h| / q over the rows drawn
  float most_gain = 0;                // sum of g^2 / h over the bag: the gain if each row had its own leaf
  bool finite = true, convex = true;  // over all rows: no NaN or infinity; no negative hessian
};

// The drawn rows of one block, with g and h divided by q.
struct DrawnBlock {
  alignas(64) int32_t offset[kBlockRows + 16];
  float gradient[kBlockRows + 16], hessian[kBlockRows + 16], weight[kBlockRows + 16];
  int size;
};

struct ProbeSums {
  float rows, variance;
};

struct DrawKernels {
  // `kept` and `bag` have one bit per row. Rows outside the bag are never kept and add to no sum; a null bag
  // holds all rows.
  ProbeSums (*probe)(const float* size, const float* squared_gradient, int any_n, float rate);
  DrawTotals (*draw)(const Lottery&, const float* g, const float* h, const uint64_t* bag, int first_row,
                     int n, uint64_t* kept);
  void (*gather)(const Lottery&, const float* g, const float* h, const uint64_t* kept, int n, DrawnBlock*);
  // The same with all n rows in their places. Those not kept have a weight of 0.
  void (*spread)(const Lottery&, const float* g, const float* h, const uint64_t* kept, int n, DrawnBlock*);
};

inline const DrawKernels& draw_kernels() { return chosen_table<DrawKernels>(); }

}  // namespace adagbdt
