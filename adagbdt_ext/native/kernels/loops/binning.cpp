#include "kernels/loops/cells.h"
#include "kernels/loops/rank.h"

namespace adagbdt {
namespace {

template <typename T>
void look_up_codes(const uint16_t* code_of, int size, const T* values, int n, uint16_t* __restrict codes) {
  int32_t places[kBlockRows];
  const T end = size;
  for (int i = 0; i < n; ++i)
    places[i] = static_cast<int32_t>((values[i] > -1) & (values[i] < end) ? values[i] : end);
#pragma GCC unroll 4
  for (int i = 0; i < n; ++i) codes[i] = code_of[places[i]];
}

template <typename T>
int sift(const T* values, int n, T zero, uint64_t* bits, T* kept) {
  uint8_t flags[kBlockRows];
  for (int i = 0; i < n; ++i) flags[i] = !((values[i] >= -zero) & (values[i] <= zero));
  const int count = pack_flags(flags, n, bits);
  if (count == n) {
    std::memmove(kept, values, n * sizeof(T));
    return n;
  }
  int32_t rows[kBlockRows + 16];
  set_positions(bits, n, rows);
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) kept[i] = values[rows[i]];
  return count;
}

template <typename Stored>
void overlay(const uint16_t* codes, int n, uint16_t skipped, Stored offset, Stored* __restrict out) {
  for (int i = 0; i < n; ++i) {
    const Stored old = out[i], stored = codes[i] + offset;
    out[i] = codes[i] == skipped ? old : stored;
  }
}

void store_codes(const uint16_t* codes, int n, int skipped, int offset, int bits, void* out) {
  if (bits == 32) return overlay<uint32_t>(codes, n, skipped, offset, static_cast<uint32_t*>(out));
  if (bits == 16) return overlay<uint16_t>(codes, n, skipped, offset, static_cast<uint16_t*>(out));
  auto* const bytes = static_cast<uint8_t*>(out);
  if (bits == 8) return overlay<uint8_t>(codes, n, skipped, offset, bytes);
  uint8_t halves[kBlockRows];
  const int pairs = (n + 1) / 2;
  for (int i = 0; i < pairs; ++i) halves[2 * i] = bytes[i] & 15, halves[2 * i + 1] = bytes[i] >> 4;
  overlay<uint8_t>(codes, n, skipped, offset, halves);
  for (int i = 0; i < pairs; ++i) bytes[i] = halves[2 * i] | halves[2 * i + 1] << 4;
}

int find_others(const uint16_t* codes, int n, int skipped, int32_t* rows) {
  uint8_t flags[kBlockRows];
  uint64_t bits[kBlockRows / 64];
  for (int i = 0; i < n; ++i) flags[i] = codes[i] != static_cast<uint16_t>(skipped);
  pack_flags(flags, n, bits);
  return set_positions(bits, n, rows);
}

void fill_page(const uint16_t* codes, int n, int first, int missing, uint8_t* __restrict page) {
  const uint16_t low = first, absent = missing;
  for (int i = 0; i < n; ++i) {
    const uint16_t shown = lesser<uint16_t>(greater(codes[i], low) - low, kPageTop);
    page[i] = codes[i] == absent ? kPageMissing : shown;
  }
}

template <typename T>
constexpr ValueKernels<T> kValueKernels = {load_cells<T>, edge_search::rank<T>, look_up_codes<T>, sift<T>};

}  // namespace

template <>
BinningKernels compiled_table<BinningKernels, KERNEL_SET>() {
  return {kValueKernels<float>, kValueKernels<double>, store_codes, find_others, fill_page};
}

}  // namespace adagbdt
