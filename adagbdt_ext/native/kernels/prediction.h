// The hot loops of prediction, on one bit for each of kMaskRows rows.
#pragma once

#include "kernels/binning.h"

namespace adagbdt {

constexpr int kMaskRows = 512;

// Row r is bit r / 64 of byte r % 64, so that whole vectors turn bytes into bits and back.
struct alignas(64) RowMask {
  uint8_t bytes[kMaskRows / 8];
};

// The exits of a tree's top are ranked from left to right, so each split has a border: the rank of the first
// exit on its right. A step finds the rows that leave at that border or later. They are those from the `end`
// of the split's branch on, and those from its `first` exit on that go right.
struct BorderStep {
  uint32_t rights;  // the mask of the rows that would go right
  uint16_t first, border, end;
};
constexpr int kBorderOverrun = 8;

// A whole tree, by split. A child is a split's index, or ~leaf.
struct MaskedTree {
  const int *left, *right, *rights;
};

struct PredictionKernels {
  // For each byte value below `count`, the mask of the page's rows that exceed it. With `missing`, each is
  // followed by the same without the rows of kPageMissing.
  void (*mark_above)(const uint8_t* page, int count, bool missing, RowMask* masks);
  // Clears the rows whose byte is in a set of 256 bits.
  void (*clear_listed)(const uint8_t* page, const uint8_t* set, RowMask* mask);
  // The rank of each row's exit. A step comes after those above it. `scratch` holds count + 1 masks, and
  // kBorderOverrun more.
  void (*rank_exits)(const BorderStep* steps, int count, const RowMask* masks, RowMask* scratch,
                     uint16_t* ranks);
  // Walks the first n rows from their exits to their leaves, whose numbers replace the ranks.
  void (*walk)(const MaskedTree&, const int* exits, const RowMask* masks, int n, uint16_t* ranks);
};

inline const PredictionKernels& prediction_kernels() { return chosen_table<PredictionKernels>(); }

}  // namespace adagbdt
