#include "seam/class_objective.h"

#include "support/parallel.h"

namespace adagbdt {

void ClassObjective::GetGradients(const double* score, float* gradients, float* hessians) const {
  constexpr int kRun = 256;  // short enough for all classes' scores to stay in cache between passes
  const LossKernels& run = loss_kernels();
  const size_t stride = loss_.rows;
  struct alignas(64) Count {
    int rows = 0;
  };
  std::vector<Count> correct(OMP_NUM_THREADS());
  const auto differentiate = [&](Block block, int thread) {
    const float* label = loss_.label + block.begin;
    const float* weight = loss_.weight ? loss_.weight + block.begin : nullptr;
    size_t at = block.begin;
    if (loss_.logistic.empty())
      run.softmax(loss_.classes, stride, score + at, label, weight, block.size, gradients + at,
                  hessians + at);
    for (const LogisticLoss& loss : loss_.logistic) {
      run.logistic(loss, score + at, label, weight, block.size, gradients + at, hessians + at);
      at += stride;
    }
    correct[thread].rows += run.count_correct(loss_.classes, stride, score + block.begin, label, block.size);
  };
  for_blocks(static_cast<int>(correct.size()), loss_.rows, differentiate,
             loss_.logistic.empty() ? kRun : kBlockRows);
  correct_rows_ = 0;
  for (const Count& count : correct) correct_rows_ += count.rows;
}

}  // namespace adagbdt
