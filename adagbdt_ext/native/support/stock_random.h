// LightGBM's random generator. It is linear, so any number of its steps is one multiplication and one
// addition.
#pragma once

#include <cstdint>

namespace adagbdt {

struct StockSteps {
  uint32_t factor = 214013, term = 2531011;  // of one step
};

static constexpr uint32_t advanced(uint32_t state, StockSteps steps = {}) {
  return steps.factor * state + steps.term;
}

static constexpr StockSteps stock_steps(uint64_t count) {
  StockSteps all{1, 0};
  for (StockSteps some; count > 0;
       count /= 2, some = {some.factor * some.factor, advanced(some.term, some)}) {
    if (count % 2) all = {all.factor * some.factor, advanced(all.term, some)};
  }
  return all;
}

// A state's random number is below this.
constexpr int kStockNumbers = 1 << 15;
static constexpr int stock_number(uint32_t state) {
  return static_cast<int>(state >> 16) & (kStockNumbers - 1);
}

}  // namespace adagbdt
