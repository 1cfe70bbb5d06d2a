// Reading cells of any type, stride and kind of null as floats or doubles.
#pragma once

#include "kernels/binning.h"
#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

inline bool bit_at(const void* bits, int64_t index) {
  return static_cast<const uint8_t*>(bits)[index >> 3] >> (index & 7) & 1;
}

template <typename Stored, typename T, typename Row>
void convert(const Cells& cells, Row row, int n, T* __restrict out) {
  const char* const data = cells.data;
  const int64_t stride = cells.stride;
  if (stride == sizeof(Stored)) {
    for (int i = 0; i < n; ++i) out[i] = reinterpret_cast<const Stored*>(data)[row(i)];
    return;
  }
  // Picked first, so that they are converted a vector at a time.
  Stored picked[kBlockRows];
#pragma GCC unroll 8
  for (int i = 0; i < n; ++i) picked[i] = load<Stored>(data + row(i) * stride);
  for (int i = 0; i < n; ++i) out[i] = picked[i];
  // In a wide table, one column of each cache line asks for the rows' next line.
  if (stride > 256 && reinterpret_cast<uintptr_t>(data) % 64 < sizeof(Stored)) {
    for (int i = 0; i < n; ++i) prefetch_beyond(data + row(i) * stride, 128);
  }
}

template <typename T, typename Row>
void load_values(const Cells& cells, Row row, int n, T* __restrict out) {
  switch (cells.type) {
    case CellType::float32:
      return convert<float>(cells, row, n, out);
    case CellType::float64:
      return convert<double>(cells, row, n, out);
    case CellType::int8:
      return convert<int8_t>(cells, row, n, out);
    case CellType::int16:
      return convert<int16_t>(cells, row, n, out);
    case CellType::int32:
      return convert<int32_t>(cells, row, n, out);
    case CellType::int64:
      return convert<int64_t>(cells, row, n, out);
    case CellType::uint8:
      return convert<uint8_t>(cells, row, n, out);
    case CellType::uint16:
      return convert<uint16_t>(cells, row, n, out);
    case CellType::uint32:
      return convert<uint32_t>(cells, row, n, out);
    case CellType::uint64:
      return convert<uint64_t>(cells, row, n, out);
    case CellType::bit:
      for (int i = 0; i < n; ++i) out[i] = bit_at(cells.data, cells.first_bit + row(i));
  }
}

template <typename T, typename Row>
void load_rows(const Cells& cells, Row row, int n, T* __restrict out) {
  load_values(cells, row, n, out);
  constexpr T kNan = __builtin_nanf("");
  const uint8_t* const mask = cells.mask;
  if (cells.nulls == Nulls::negative) {
    for (int i = 0; i < n; ++i) out[i] = out[i] < 0 ? kNan : out[i];
  } else if (cells.nulls == Nulls::set_bytes) {
    for (int i = 0; i < n; ++i) out[i] = mask[row(i)] ? kNan : out[i];
  } else if (cells.nulls == Nulls::clear_bits) {
    constexpr T kFactors[] = {kNan, 1};  // nulls follow no pattern that a branch could learn
    for (int i = 0; i < n; ++i) out[i] *= kFactors[bit_at(mask, cells.first_bit + row(i))];
  }
}

template <typename T>
void load_cells(const Cells& cells, int first, const int* rows, int n, T* out) {
  if (rows) return load_rows(cells, [=](int i) { return int64_t{first} + rows[i]; }, n, out);
  load_rows(cells, [=](int i) { return int64_t{first} + i; }, n, out);
}

}  // namespace
}  // namespace adagbdt
