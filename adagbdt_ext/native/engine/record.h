// What one tree was grown on, and how long each stage took. Counts are over all workers.
#pragma once

#include <chrono>

#include "support/shared_struct.h"

namespace adagbdt {

#define ADAGBDT_RECORD(FIELD)  \
  FIELD(int64_t, iteration)    \
  FIELD(int64_t, class_index)  \
  FIELD(int64_t, rows)         \
  FIELD(int64_t, total_rows)   \
  FIELD(int64_t, bound)        \
  FIELD(int64_t, features)     \
  FIELD(int64_t, fast)         \
  FIELD(double, accuracy)      \
  FIELD(double, gain)          \
  FIELD(double, draw_seconds)  \
  FIELD(double, pack_seconds)  \
  FIELD(double, grow_seconds)  \
  FIELD(double, route_seconds) \
  FIELD(double, value_seconds) \
  FIELD(double, score_seconds)
ADAGBDT_SHARED_STRUCT(Record, ADAGBDT_RECORD);

class Stopwatch {
 public:
  // The seconds since the last call, or since construction.
  double lap() {
    const Clock::time_point before = last_;
    last_ = Clock::now();
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

}  // namespace adagbdt
