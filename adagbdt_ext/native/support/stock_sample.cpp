#include "support/stock_sample.h"

#include <cmath>
#include <numeric>

#include "support/stock_random.h"

namespace adagbdt {

// Each number is taken with the chance missing / left. Whole numbers compare as LightGBM's fractions do.
void StockSampler::sweep(int end, int count) {
  drawn_.resize(count + 1);
  int* const drawn = drawn_.data();
  uint32_t state = state_;
  int missing = count;
  for (int number = 0; number < end; ++number) {
    state = advanced(state);
    drawn[count - missing] = number;
    missing -= stock_number(state) * static_cast<int64_t>(end - number) / kStockNumbers < missing;
  }
  state_ = state;
  drawn_.pop_back();
}

// Floyd's method.
void StockSampler::pick(int end, int count) {
  taken_.assign(end / 64 + 1, 0);
  for (unsigned newest = end - count; newest < static_cast<unsigned>(end); ++newest) {
    state_ = advanced(state_);
    unsigned number = (state_ & INT32_MAX) % (newest + 1);
    if (taken_[number / 64] >> number % 64 & 1) number = newest;
    taken_[number / 64] |= uint64_t{1} << number % 64;
  }
  drawn_.clear();
  for (size_t word = 0; word < taken_.size(); ++word) {
    for (uint64_t bits = taken_[word]; bits; bits &= bits - 1)
      drawn_.push_back(64 * word + __builtin_ctzll(bits));
  }
}

const std::vector<int>& StockSampler::draw(int end, int count) {
  if (count == end) {
    drawn_.resize(count);
    std::iota(drawn_.begin(), drawn_.end(), 0);
  } else if (count > 1 && count > end / std::log2(count)) {
    sweep(end, count);
  } else {
    pick(end, count);
  }
  return drawn_;
}

}  // namespace adagbdt
