// The hot loops that turn the cells of a user's table into bins.
#pragma once

#include "kernels/dispatch.h"

namespace adagbdt {

// adagbdt_ext/tables/layout.py numbers these two alike.
enum class CellType { float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64, bit };
enum class Nulls { none, negative, set_bytes, clear_bits };

// A run of one column, where its owner keeps it.
struct Cells {
  const char* data;
  int64_t stride;  // bytes from row to row
  CellType type;
  Nulls nulls = Nulls::none;
  const uint8_t* mask = nullptr;
  int64_t first_bit = 0;  // of `mask`, and of `data` if it holds bits
};

// Ascending edges as a full binary tree, padded with infinity. Level l starts at nodes[1 << l].
struct EdgeTree {
  const float* nodes;  // readable for kEdgeOverrun more
  int levels;
  int nan_code;
};
constexpr int kEdgeOverrun = 16;
// The code of a double that rounds to the same float as an edge. All real codes are below it.
constexpr int kTied = 0xffff;

template <typename T>
struct ValueKernels {
  // Row first + rows[i], or first + i without `rows`. Nulls become NaN.
  void (*load)(const Cells&, int first, const int* rows, int n, T* out);
  // Counts the edges below each value. Returns whether any is kTied. May overrun `codes` by 64.
  bool (*rank)(const EdgeTree&, const T* values, int n, uint16_t* codes);
  // code_of[int(value)], or code_of[size] for NaN and values outside the table.
  void (*look_up)(const uint16_t* code_of, int size, const T* values, int n, uint16_t* codes);
  // Copies the values that are NaN or further than `zero` from 0, sets their bits, and returns their count.
  int (*sift)(const T* values, int n, T zero, uint64_t* bits, T* kept);
};

// A page shows the codes first .. first + kPageTop as one byte, clamped, and a missing value as kPageMissing.
constexpr int kPageTop = 254, kPageMissing = 255;

struct BinningKernels {
  ValueKernels<float> floats;
  ValueKernels<double> doubles;
  // Writes code + offset in `bits` bits a row (4, 8, 16 or 32), and leaves the rows of `skipped` as they are.
  void (*store)(const uint16_t* codes, int n, int skipped, int offset, int bits, void* out);
  // The rows of any other code than `skipped`. May overrun `rows` by 16.
  int (*find_others)(const uint16_t* codes, int n, int skipped, int32_t* rows);
  void (*fill_page)(const uint16_t* codes, int n, int first, int missing, uint8_t* page);
};

inline const BinningKernels& binning_kernels() { return chosen_table<BinningKernels>(); }

template <typename T>
const ValueKernels<T>& value_kernels() {
  if constexpr (sizeof(T) == sizeof(float)) {
    return binning_kernels().floats;
  } else {
    return binning_kernels().doubles;
  }
}

}  // namespace adagbdt
