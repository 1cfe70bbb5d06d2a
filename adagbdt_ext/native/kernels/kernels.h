// The hot loops of packing, growth and routing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/draws.h"
#include "kernels/pair.h"
#include "kernels/rule.h"

namespace adagbdt {

// Row weights 1/q in fixed point, so that their sum does not depend on the order of the rows.
constexpr float kWeightUnit = 16;

struct QuantisedTotals {
  Pair sum;
  int64_t weight;
  int coarse;              // rows too small to be told apart
  float hessian_variance;  // that sampling adds to the sum
};

struct ColumnData {
  const void* data;
  bool wide;  // two bytes a row, not one

  [[gnu::always_inline]] int width() const { return wide ? 2 : 1; }
  [[gnu::always_inline]] ColumnData from(size_t row) const {
    return {static_cast<const uint8_t*>(data) + row * width(), wide};
  }
};

struct StridedColumn : ColumnData {
  int stride;  // values from one row to the next
};

// Rows routed in one call: their columns fit the first-level cache.
constexpr int kRouteRows = 1024;

// Moves the rows of `leaf` that go right to `new_leaf`.
struct Step {
  Rule rule;
  ColumnData column;
  int leaf, new_leaf;
};

// A step with all worked out that does not depend on the rows. See plan_route.
struct PlannedStep {
  const Step* source;
  const uint8_t *table, *values;
  // `ahead_bytes` at ahead + first_row * ahead_per_row are fetched for later while this step computes.
  uintptr_t ahead = 0;
  uint16_t ahead_bytes = 0;
  uint8_t ahead_per_row = 0;
  uint8_t per_row;  // a run's values begin at values + first_row * per_row
  RangeTest range;
  uint16_t leaf, new_leaf;
  // A branch is this step and those below it that follow at once, the left side first.
  uint16_t branch = 1;
  bool continues[2] = {false, false};  // whether the branch goes on to the left, and to the right
};
constexpr int kDeepestBranch = 32;

// A panel stores a few columns row by row, each row padded to whole 8-byte words.
constexpr int kNarrowPanelColumns = 32, kWidePanelColumns = 8;
// Histogram slots per one-byte column. Not 256, which would map equal bins to the same cache sets.
constexpr int kNarrowStride = 264;
struct PanelData {
  uint64_t* words;
  int columns;
  bool wide;
  int stride;  // histogram slots per column
  // Most values are 0. `accumulate` may then leave that slot alone, and read 32 bytes of every row.
  bool sparse = false;
};
static inline int words_per_row(int columns, bool wide) { return (columns * (wide ? 2 : 1) + 7) / 8; }

struct LeafSums {
  double gradient = 0, hessian = 0;
  int64_t rows = 0;
};

// The same while it is summed: one vector, so that a row costs one add to memory.
struct alignas(32) LeafLane {
  double gradient = 0, hessian = 0, rows = 0, unused = 0;
};

struct Kernels {
  // pack.h. If `weights` is null, none are written or summed.
  QuantisedTotals (*quantise)(const DrawnBlock&, float gradient_scale, float hessian_scale, uint64_t key,
                              int first_row, Pair* pairs, uint32_t* weights);
  // The numbers of the kept rows among the n from `first_row` on.
  void (*list_rows)(const uint64_t* kept, int n, int first_row, uint32_t* rows);
  // Writes the kept rows of columns of one width to the memory of `out`.
  void (*compress)(const ColumnData* columns, int count, const uint64_t* kept, int n, const DrawnBlock&,
                   const ColumnData* out);
  // `columns` start at first_row.
  void (*fill_panel)(const PanelData&, const ColumnData* columns, int first_row, int n);
  // Copies the drawn rows of the block at `first_row` to the panel `to`, from its row `place` on.
  void (*pick_rows)(const PanelData& from, int first_row, const DrawnBlock&, const PanelData& to, int place);

  // histogram.h
  void (*accumulate)(const PanelData&, const Pair* pairs, const uint32_t* rows, int any_n, Pair* histogram);
  Pair (*cumulate)(const Pair* bins, int any_n, Pair start, Pair* out);
  void (*add)(Pair* to, const Pair* from, int any_n);
  void (*subtract)(Pair* to, const Pair* from, int any_n);

  // partition.h. `rows` ascend. `test_rows` sets a bit for each that goes right, and returns their count.
  int (*test_rows)(const Rule&, StridedColumn, const uint32_t* rows, int n, uint64_t* rights);
  void (*split_rows)(const uint32_t* rows, const uint64_t* rights, int n, uint32_t* left, uint32_t* right);

  // route.h. Leaf numbers take one byte, or two if `wide`.
  void (*route)(const PlannedStep* steps, int count, int first_row, int n, void* leaves, bool wide);
  // The rows whose leaf has its bit set in `table`. May overrun `rows` by 16.
  int (*find_leaves)(const void* leaves, bool wide, const uint8_t* table, int n, int32_t* rows);
  // Spreads each leaf over `lanes` sums, a power of two, so that runs of one leaf do not stall.
  void (*sum_leaves)(const void* leaves, bool wide, const float* g, const float* h, int n, int lanes,
                     LeafLane* sums);
  void (*add_scores)(const void* leaves, bool wide, const double* values, int n, double* score);
};

inline const Kernels& kernels() { return chosen_table<Kernels>(); }

}  // namespace adagbdt
