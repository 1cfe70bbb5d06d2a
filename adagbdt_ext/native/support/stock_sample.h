// The draws of LightGBM's Random::Sample, without its divisions, branches and trees.
#pragma once

#include <cstdint>
#include <vector>

namespace adagbdt {

class StockSampler {
 public:
  explicit StockSampler(int seed) : state_(seed) {}

  // `count` of the numbers below `end`, ascending. They last until the next draw.
  const std::vector<int>& draw(int end, int count);

 private:
  void sweep(int end, int count);
  void pick(int end, int count);

  uint32_t state_;
  std::vector<int> drawn_;
  std::vector<uint64_t> taken_;
};

}  // namespace adagbdt
