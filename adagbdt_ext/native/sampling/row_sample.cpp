#include "sampling/row_sample.h"

#include <stdexcept>

namespace adagbdt {

void RowSample::draw(const Lottery& lottery, const Gradients& gradients, const AllReduce& all_reduce,
                     int threads) {
  lottery_ = lottery;
  gradients_ = gradients;
  uint64_t* kept = kept_.reserve(ceil_div(gradients.rows, 64));
  std::vector<DrawTotals> blocks(ceil_div(gradients.rows, kBlockRows));
  for_blocks(threads, gradients.rows, [&](Block block, int) {
    blocks[block.index] = draw_kernels().draw(lottery, gradients.g + block.begin, gradients.h + block.begin,
                                              gradients.bag ? gradients.bag + block.begin / 64 : nullptr,
                                              block.begin, block.size, kept + block.begin / 64);
  });
  starts_.assign(1, 0);
  gradient_mass_ = hessian_mass_ = most_gain_ = 0;
  convex_ = true;
  double faults = 0;
  for (const DrawTotals& block : blocks) {
    starts_.push_back(starts_.back() + block.rows);
    gradient_mass_ += block.gradient;
    hessian_mass_ += block.hessian;
    most_gain_ += block.most_gain;
    convex_ &= block.convex;
    faults += !block.finite;
  }
  std::vector<double> totals{static_cast<double>(size()), faults};
  all_reduce(totals);
  size_on_all_workers_ = totals[0];
  if (totals[1] > 0) {
    throw std::runtime_error(
        "adagbdt: gradients or hessians are not finite (NaN, infinite, or too large to sum). "
        "Check the labels, weights, init_score and any custom objective, or lower learning_rate.");
  }
}

}  // namespace adagbdt
