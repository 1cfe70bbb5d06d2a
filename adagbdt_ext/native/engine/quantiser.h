// use_quantized_grad: gradients and hessians on LightGBM's few levels.
#pragma once

#include "sampling/gradients.h"
#include "support/buffer.h"

namespace adagbdt {

struct Quantisation {
  int levels = 0;  // 0 for none
  bool at_random = true;
  bool exact_leaves = false;  // leaf values come from the gradients as they were
};

class Quantiser {
 public:
  // The result is valid until the next call.
  Gradients round(const Gradients& exact, const Quantisation& settings, uint64_t key, int threads);

 private:
  Buffer<float> g_, h_;
};

}  // namespace adagbdt
