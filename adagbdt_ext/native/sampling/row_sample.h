// The rows drawn for one tree, as one bit per row.
#pragma once

#include "sampling/lottery.h"
#include "support/buffer.h"

namespace adagbdt {

class RowSample {
 public:
  // Throws, on every worker, if any worker has a gradient or hessian that is not finite.
  void draw(const Lottery& lottery, const Gradients& gradients, const AllReduce& all_reduce, int threads);

  // Runs body(block, drawn, place), where `place` is the position in the sample of the block's first row.
  template <typename Body>
  void for_each_block(int threads, const Body& body) const {
    for_blocks(threads, gradients_.rows, [&](Block block, int) {
      DrawnBlock drawn;
      gather(block, &drawn);
      body(block, drawn, place_of(block));
    });
  }
  void gather(Block block, DrawnBlock* drawn) const {
    draw_kernels().gather(lottery_, gradients_.g + block.begin, gradients_.h + block.begin, kept(block),
                          block.size, drawn);
  }
  void spread(Block block, DrawnBlock* all) const {
    draw_kernels().spread(lottery_, gradients_.g + block.begin, gradients_.h + block.begin, kept(block),
                          block.size, all);
  }
  int place_of(Block block) const { return starts_[block.index]; }

  const uint64_t* kept(Block block) const { return kept_.data() + block.begin / 64; }
  const Gradients& gradients() const { return gradients_; }
  uint64_t key() const { return lottery_.key; }
  // Whether it is the whole bag, so that its sums are exact; and whether that is the whole table too.
  bool exact() const { return takes_all_rows(lottery_); }
  bool complete() const { return exact() && !gradients_.bag; }
  int size() const { return starts_.back(); }
  double size_on_all_workers() const { return size_on_all_workers_; }
  // Sums of |g| / q and |h| / q over this worker's sample.
  double gradient_mass() const { return gradient_mass_; }
  double hessian_mass() const { return hessian_mass_; }
  double most_gain() const { return most_gain_; }
  bool convex() const { return convex_; }

 private:
  Lottery lottery_;
  Gradients gradients_{};
  Buffer<uint64_t> kept_;
  std::vector<int> starts_;
  double size_on_all_workers_ = 0, gradient_mass_ = 0, hessian_mass_ = 0, most_gain_ = 0;
  bool convex_ = true;
};

}  // namespace adagbdt
