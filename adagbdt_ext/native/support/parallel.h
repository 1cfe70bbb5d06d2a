// Loops over threads, and sums over machines.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/block.h"
#include "support/simulation.h"

namespace adagbdt {

// Replaces each value by its sum over all workers. Every worker must make the same calls in the same order.
using AllReduce = std::function<void(std::vector<double>&)>;

inline int ceil_div(int64_t count, int size) { return static_cast<int>((count + size - 1) / size); }

void run_region(int threads, const std::function<void(int thread, int team)>& body);

// Runs body(thread, threads) on every thread, and passes an exception on.
template <typename Body>
void on_all_threads(int threads, const Body& body) {
  threads == 1 ? body(0, 1) : run_region(threads, std::cref(body));
}

inline int take_next(std::atomic<int>* counter) {
  simulation::take_turn();
  return (*counter)++;
}

// Runs body(task, thread) for tasks of uneven cost: a free thread takes the next one.
template <typename Body>
void for_tasks(int threads, int tasks, const Body& body) {
  std::atomic<int> next{0};
  on_all_threads(tasks > 1 ? threads : 1, [&](int thread, int) {
    for (int task; (task = take_next(&next)) < tasks;) body(task, thread);
  });
}

struct Block {
  int index, begin, size;
};

// Runs body(block) over one of `shares` even stretches of the rows.
template <typename Body>
void for_share_of_blocks(int64_t share, int shares, int rows, int block_rows, const Body& body) {
  const int blocks = ceil_div(rows, block_rows);
  for (int index = blocks * share / shares; index < blocks * (share + 1) / shares; ++index) {
    const int begin = index * block_rows;
    body(Block{index, begin, std::min(block_rows, rows - begin)});
  }
}

// Runs body(block, thread) over the rows. Blocks depend on the row count alone, so that results kept per
// block and combined in order are the same at any thread count. A thread gets the same stretch of the rows
// in every pass, and so finds them in its own cache.
template <typename Body>
void for_blocks(int threads, int rows, const Body& body, int block_rows = kBlockRows) {
  on_all_threads(rows > block_rows ? threads : 1, [&](int thread, int team) {
    for_share_of_blocks(thread, team, rows, block_rows, [&](Block block) { body(block, thread); });
  });
}

}  // namespace adagbdt
