#include "seam/class_objective.h"

#include "seam/cluster.h"
#include "support/parallel.h"

namespace adagbdt {

// LightGBM checks them once, but set_label may change them at any time.
void ClassObjective::check_labels() const {
  if (!loss_.logistic.empty()) return;
  std::atomic<int> strays{0};
  for_blocks(OMP_NUM_THREADS(), loss_.rows, [&](Block block, int) {
    const float *label = loss_.label + block.begin, classes = loss_.classes;
    int valid = 0;
    for (int i = 0; i < block.size; ++i) valid += (label[i] > -1) & (label[i] < classes);
    if (valid < block.size) strays += block.size - valid;
  });
  if (const auto count = static_cast<int64_t>(summed_over_workers(strays))) {
    throw std::runtime_error("Label must be in [0, " + std::to_string(loss_.classes) + "), but " +
                             std::to_string(count) + " of the labels are not");
  }
}

double ClassObjective::BoostFromScore(int k) const {
  if (k == 0) check_labels();  // before the first round adds anything to the scores
  return stock_.BoostFromScore(k);
}

void ClassObjective::GetGradients(const double* score, float* gradients, float* hessians) const {
  check_labels();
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
