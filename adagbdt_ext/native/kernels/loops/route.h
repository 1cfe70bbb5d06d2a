// Sending all rows through a finished tree.
#pragma once

#include "kernels/loops/rules.h"

namespace adagbdt {
namespace {

int find_leaves(const void* numbers, bool wide, const uint8_t* table, int n, int32_t* rows) {
  Rule rule{};
  rule.table = table;
  uint64_t bits[kBlockRows / 64];
  with_width(numbers, wide, [&](auto* leaves) { test_values(rule, leaves, n, bits); });
  return set_positions(bits, n, rows);
}

// Fetches the share of the step's later data that falls to n of the call's rows, after the first `done`.
[[gnu::always_inline]] inline void prefetch(const PlannedStep& step, size_t first_row, size_t done,
                                            size_t n) {
  if (!step.ahead_bytes) return;
  const uintptr_t address =
      step.ahead + first_row * step.ahead_per_row + done * step.ahead_bytes / kRouteRows;
  for (size_t i = 0; i < n * step.ahead_bytes / kRouteRows; i += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(address + i));
}

inline const uint8_t* values_of(const PlannedStep& step, size_t first_row) {
  return reinterpret_cast<const uint8_t*>(reinterpret_cast<uintptr_t>(step.values) +
                                          first_row * step.per_row);
}

// A two-byte category has no vector look-up, so only the rows at the leaf are visited.
template <typename Leaf>
void step_sparsely(const uint8_t* table, const uint16_t* values, Leaf from, Leaf to, int n, Leaf* leaves) {
  uint64_t bits[kBlockRows / 64];
  int32_t rows[kBlockRows + 16];
  test_values(Rule{0, from, 1, -1, false, nullptr}, leaves, n, bits);
  const int count = set_positions(bits, n, rows);
  for (int i = 0; i < count; ++i) leaves[rows[i]] = from + in_table(table, values[rows[i]]) * (to - from);
}

// Any step, on any number of rows.
template <typename Leaf, typename Bin>
void take_step(const Step& step, const Bin* values, int n, Leaf* leaves) {
  const Leaf from = step.leaf, to = step.new_leaf;
  if constexpr (sizeof(Bin) == 2) {
    if (step.rule.table) return step_sparsely(step.rule.table, values, from, to, n, leaves);
  }
  constexpr int kLanes = sizeof(Bin) > sizeof(Leaf) ? kLanesOf<Bin> : kLanesOf<Leaf>;
  using Leaves = Vector<Leaf, kLanes * sizeof(Leaf)>;
  int done = 0;
  with_test<Bin>(step.rule, [&](auto goes_left) {
    for (; done + kLanesOf<Bin> <= n; done += kLanesOf<Bin>) {
      const auto lefts = goes_left(load<Vector<Bin>>(values + done));
      for (int i = 0; i < kLanesOf<Bin>; i += kLanes) {
        using Part = Vector<decltype(lesser(lefts[0], lefts[0])), kLanes * sizeof(Bin)>;
        const auto part = load<Part>(reinterpret_cast<const Bin*>(&lefts) + i);
        const auto old = load<Leaves>(leaves + done + i);
        store(leaves + done + i,
              old == from ? to ^ (Leaf(from ^ to) & __builtin_convertvector(part, Leaves)) : old);
      }
    }
  });
  for (; done < n; ++done)
    leaves[done] = leaves[done] == from && goes_right(step.rule, values[done]) ? to : leaves[done];
}

// With few registers, the compiler spills what they should hold. A whole run in memory is then faster.
constexpr bool kInRegisters = kRegisters == 32;
constexpr int kHeldVectors = kInRegisters ? 16 : kRouteRows / kVectorBytes,
              kHeldRows = kHeldVectors * kVectorBytes;

template <typename Body>
__attribute__((always_inline)) inline void for_held(const Body& body) {
#pragma GCC unroll 16
  for (int v = 0; v < kHeldVectors; ++v) body(v);
}

// The usual case: one-byte columns and leaves. A branch is worked from the bottom up, for every row as if it
// had come there, so that a step only chooses between the answers of its two sides. Answers wait on a stack,
// whose top may be held in registers.
void take_branch(const PlannedStep* head, int first_row, int done, uint8_t* leaves) {
  Bytes held[kHeldVectors] = {}, stack[kDeepestBranch + 1][kHeldVectors];
  auto* top = stack;
  const auto latest = [&](int v) -> Bytes& { return kInRegisters ? held[v] : (*top)[v]; };
  for (const PlannedStep* step = head + head->branch; step-- != head;) {
    prefetch(*step, first_row, done, kHeldRows);
    const uint8_t* values = values_of(*step, first_row) + done;
    const Bytes left = splat<uint8_t>(step->leaf), right = splat<uint8_t>(step->new_leaf);
    with_test<uint8_t>(step->table, step->range, [&](auto goes_left) __attribute__((always_inline)) {
      const auto choose = [&](auto on_left, auto on_right) __attribute__((always_inline)) {
        const uint8_t* at = values;
        asm volatile("" : "+r"(at));  // or the loads that all cases share are hoisted, and spill the answers
        for_held([&](int v) {
          const Bytes if_left = on_left(v), if_right = on_right(v);
          latest(v) = goes_left(load<Bytes>(at + v * kVectorBytes)) ? if_left : if_right;
        });
      };
      const auto left_leaf = [&](int) { return left; };
      const auto right_leaf = [&](int) { return right; };
      if (step->continues[0] && step->continues[1]) {
        --top;
        choose([&](int v) { return kInRegisters ? held[v] : top[1][v]; }, [&](int v) { return (*top)[v]; });
      } else if (step->continues[0]) {
        choose(latest, right_leaf);
      } else if (step->continues[1]) {
        choose(left_leaf, latest);
      } else {
        if (kInRegisters) for_held([&](int v) { (*top)[v] = held[v]; });
        ++top;
        choose(left_leaf, right_leaf);
      }
    });
  }
  const uint8_t from = head->leaf;
  for_held([&](int v) {
    uint8_t* at = leaves + done + v * kVectorBytes;
    store(at, load<Bytes>(at) == from ? latest(v) : load<Bytes>(at));
  });
}

template <typename Leaf>
void route_to(const PlannedStep* head, const PlannedStep* end, int first_row, int n, Leaf* leaves) {
  std::memset(leaves, 0, n * sizeof(Leaf));
  for (; head != end; head += head->branch) {
    int done = 0;
    if constexpr (sizeof(Leaf) == 1) {
      for (; !head->source->column.wide && done + kHeldRows <= n; done += kHeldRows)
        take_branch(head, first_row, done, leaves);
    }
    for (const PlannedStep* step = head; done < n && step != head + head->branch; ++step) {
      prefetch(*step, first_row, done, n - done);
      with_width(values_of(*step, first_row), step->source->column.wide,
                 [&](auto* values) { take_step(*step->source, values + done, n - done, leaves + done); });
    }
  }
}

void route(const PlannedStep* steps, int count, int first_row, int n, void* leaves, bool wide) {
  if (wide) return route_to(steps, steps + count, first_row, n, static_cast<uint16_t*>(leaves));
  route_to(steps, steps + count, first_row, n, static_cast<uint8_t*>(leaves));
}

void sum_leaves(const void* numbers, bool wide, const float* g, const float* h, int n, int lanes,
                LeafLane* sums) {
  using Two = Vector<double, 16>;
  using Lane = Vector<double, sizeof(LeafLane)>;
  constexpr int kRun = 256, kPerLine = 16;
  alignas(64) double pairs[2 * kRun];
  uint32_t slots[kRun];
  const auto add_row = [&](int i) {
    *reinterpret_cast<Lane*>(reinterpret_cast<char*>(sums) + slots[i]) +=
        __builtin_shufflevector(load<Two>(pairs + 2 * i), Two{1, 1}, 0, 1, 2, 3);
  };
  for (int first = 0; first < n; first += kRun) {
    const int size = lesser(kRun, n - first);
    with_width(numbers, wide, [&](auto* leaves) {
      for (int i = 0; i < size; ++i) {
        pairs[2 * i] = g[first + i];
        pairs[2 * i + 1] = h[first + i];
        slots[i] = (leaves[first + i] * lanes + (i & (lanes - 1))) * static_cast<int>(sizeof(LeafLane));
      }
    });
    int done = 0;
    for (; done + kPerLine <= size; done += kPerLine) {
      prefetch_beyond(g + first + done, kRouteRows * sizeof *g);
      prefetch_beyond(h + first + done, kRouteRows * sizeof *h);
      for (int i = 0; i < kPerLine; ++i) add_row(done + i);
    }
    for (; done < size; ++done) add_row(done);
  }
}

void add_scores(const void* numbers, bool wide, const double* values, int n, double* __restrict score) {
  with_width(numbers, wide, [&](auto* leaves) {
    using Two = Vector<double, 16>;
    int i = 0;
#pragma GCC unroll 4
    for (; i + 2 <= n; i += 2) {
      const size_t first = scalar<size_t>(leaves[i]), second = scalar<size_t>(leaves[i + 1]);
      store(score + i, load<Two>(score + i) + Two{values[first], values[second]});
    }
    if (i < n) score[i] += values[leaves[i]];
  });
}

}  // namespace
}  // namespace adagbdt
