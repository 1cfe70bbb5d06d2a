// How often this process took each fast path. They give LightGBM's results, so tests cannot tell otherwise.
#pragma once

#include <atomic>
#include <cstdint>

namespace adagbdt {

struct PathTally {
  std::atomic<int64_t> gradients, percentiles, routed_trees, metrics, sparse_columns;
};

inline PathTally path_tally;

}  // namespace adagbdt
