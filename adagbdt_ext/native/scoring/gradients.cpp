#include "scoring/gradients.h"

namespace adagbdt {

void regression_gradients(const RegressionLoss& loss, const Targets& targets, const double* score, float* g,
                          float* h, int threads) {
  for_blocks(threads, targets.rows, [&](Block block, int) {
    const int at = block.begin;
    loss_kernels().regression(loss, score + at, targets.label + at, targets.weights_from(at), block.size,
                              g + at, h + at);
  });
}

int class_gradients(const ClassLoss& loss, const Targets& targets, const double* score, float* g, float* h,
                    int threads) {
  const LossKernels& run = loss_kernels();
  const size_t stride = targets.rows;
  const auto differentiate = [&](Block block) {
    const float *label = targets.label + block.begin, *weight = targets.weights_from(block.begin);
    size_t at = block.begin;
    if (loss.logistic.empty())
      return run.softmax(loss.classes, stride, score + at, label, weight, block.size, g + at, h + at);
    int correct = 0;
    for (const LogisticLoss& part : loss.logistic) {
      correct = run.logistic(part, score + at, label, weight, block.size, g + at, h + at);
      at += stride;
    }
    return loss.classes == 1
               ? correct
               : run.count_correct(loss.classes, stride, score + block.begin, label, block.size);
  };
  return sum_over_blocks(threads, targets.rows, differentiate, kLossRows);
}

int count_labels_outside(int classes, const Targets& targets, int threads) {
  return sum_over_blocks(threads, targets.rows, [&](Block block) {
    const float *label = targets.label + block.begin, limit = classes;
    int inside = 0;
    for (int i = 0; i < block.size; ++i) inside += (label[i] > -1) & (label[i] < limit);
    return block.size - inside;
  });
}

}  // namespace adagbdt
