// Sending all rows through a finished tree.
#pragma once

#include "kernels/loops/rules.h"

namespace adagbdt {
namespace {

int find_leaves(const void* numbers, bool wide, const uint8_t* table, int n, int32_t* rows) {
  uint8_t flags[kBlockRows];
  uint64_t bits[kBlockRows / 64];
  with_width(numbers, wide, [&](auto* leaves) { look_up(table, leaves, n, flags); });
  pack_flags(flags, n, bits);
  return set_positions(bits, n, rows);
}

// A two-byte category has no vector look-up, so only the rows at the leaf are visited.
template <typename Leaf>
void step_sparsely(const uint8_t* table, const uint16_t* values, Leaf from, Leaf to, int n, Leaf* leaves) {
  uint8_t flags[kBlockRows];
  uint64_t bits[kBlockRows / 64];
  int32_t rows[kBlockRows + 16];
  for (int i = 0; i < n; ++i) flags[i] = leaves[i] == from;
  pack_flags(flags, n, bits);
  const int count = set_positions(bits, n, rows);
  for (int i = 0; i < count; ++i) leaves[rows[i]] = from + table_bit(table, values[rows[i]]) * (to - from);
}

inline void prefetch(const Step& step, size_t first_row) {
  if (!step.ahead) return;
  const uintptr_t address = step.ahead + first_row * step.ahead_per_row;
  for (int i = 0; i < kRouteRows; i += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(address + i), 0, 2);
}

template <typename Leaf>
void step_in_memory(const Step& step, int first_row, int n, Leaf* leaves) {
  prefetch(step, first_row);
  if (step.rule.table && step.column.wide) {
    const auto* values = static_cast<const uint16_t*>(step.column.data) + first_row;
    return step_sparsely<Leaf>(step.rule.table, values, step.leaf, step.new_leaf, n, leaves);
  }
  with_width(step.column.data, step.column.wide, [&](auto* data) {
    with_test(step.rule, data + first_row, n, [&](auto goes_right) {
      // Locals, or each byte stored might change them, which stops vectorisation.
      Leaf* const out = leaves;
      const Leaf from = step.leaf, change = step.leaf ^ step.new_leaf;
#pragma GCC ivdep
#pragma GCC unroll 4
      for (int i = 0, size = n; i < size; ++i) out[i] ^= (out[i] == from) & goes_right(i) ? change : 0;
    });
  });
}

#if defined(__AVX512VBMI__)
// The usual case, with the leaves of kRouteRows rows held in registers. Stops at the first step that needs
// more than a one-byte column, and returns it.
const Step* steps_in_registers(const Step* step, const Step* end, int first_row, uint8_t* out) {
  constexpr int kVectors = kRouteRows / 64;
  __m512i leaves[kVectors];

#pragma GCC unroll 16
  for (int v = 0; v < kVectors; ++v) leaves[v] = _mm512_loadu_si512(out + 64 * v);
  for (; step != end && !step->column.wide; ++step) {
    prefetch(*step, first_row);
    const __m512i to = _mm512_set1_epi8(step->new_leaf);
    // `stays` gives zero bytes for the rows that go right. Masks are the scarce resource, so one is made.
    const auto move = [&](auto stays) __attribute__((always_inline)) {
      const uint8_t* values = static_cast<const uint8_t*>(step->column.data) + first_row;
      __m512i from = _mm512_set1_epi8(step->leaf);
      // Or the work common to all branches is hoisted, and its results push the leaves out of registers.
      asm volatile("" : "+r"(values), "+v"(from));
#pragma GCC unroll 16
      for (int v = 0; v < kVectors; ++v) {
        const __m512i unmoved = stays(_mm512_loadu_si512(values + 64 * v)) | (leaves[v] ^ from);
        // _mm512_mask_mov_epi8, which GCC would give a second register for each vector of leaves
        asm("vmovdqu8 %2, %0%{%1%}"
            : "+v"(leaves[v])
            : "Yk"(_mm512_testn_epi8_mask(unmoved, unmoved)), "v"(to));
      }
    };
    if (step->rule.table) {
      const __m512i lefts = ~_mm512_maskz_loadu_epi8(0xffffffff, step->rule.table);
      const __m512i powers = _mm512_set1_epi64(0x8040201008040201), low = _mm512_set1_epi8(31);
      move([&](__m512i x) {
        return _mm512_maskz_permutexvar_epi8(~0ULL, _mm512_srli_epi16(x, 3) & low, lefts) &
               _mm512_maskz_permutexvar_epi8(~0ULL, x, powers);
      });
      continue;
    }
    const Range<uint8_t> right(step->rule);
    const __m512i first = _mm512_set1_epi8(right.first), reach = _mm512_set1_epi8(right.reach);
    const auto beyond = [&](__m512i x) { return _mm512_subs_epu8(_mm512_sub_epi8(x, first), reach); };
    const __m512i exception = _mm512_set1_epi8(step->rule.exception);
    if (step->rule.exception < 0) {
      move(beyond);
    } else if (static_cast<uint8_t>(step->rule.exception - right.first) > right.reach) {
      move([&](__m512i x) { return _mm512_min_epu8(beyond(x), x ^ exception); });
    } else {
      move([&](__m512i x) { return beyond(x) | _mm512_subs_epu8(_mm512_set1_epi8(1), x ^ exception); });
    }
  }

#pragma GCC unroll 16
  for (int v = 0; v < kVectors; ++v) _mm512_storeu_si512(out + 64 * v, leaves[v]);
  return step;
}
#endif

template <typename Leaf>
void route_to(const Step* step, const Step* end, int first_row, int n, Leaf* leaves) {
  std::memset(leaves, 0, n * sizeof(Leaf));
  for (; step != end; ++step) {
#if defined(__AVX512VBMI__)
    if constexpr (sizeof(Leaf) == 1) {
      if (n == kRouteRows && !step->column.wide &&
          (step = steps_in_registers(step, end, first_row, leaves)) == end)
        break;
    }
#endif
    step_in_memory(*step, first_row, n, leaves);
  }
}

void route(const Step* steps, int count, int first_row, int n, void* leaves, bool wide) {
  if (wide) return route_to(steps, steps + count, first_row, n, static_cast<uint16_t*>(leaves));
  route_to(steps, steps + count, first_row, n, static_cast<uint8_t*>(leaves));
}

void sum_leaves(const void* numbers, bool wide, const float* g, const float* h, int n, LeafSums* sums) {
  using Two = double __attribute__((vector_size(16), may_alias));
  constexpr int kRun = 256;
  with_width(numbers, wide, [&](auto* leaves) {
    for (int first = 0; first < n; first += kRun) {
      const int size = lesser(kRun, n - first);
      alignas(64) double pairs[2 * kRun];
      uint32_t slots[kRun];
      for (int i = 0; i < size; ++i) {
        pairs[2 * i] = g[first + i];
        pairs[2 * i + 1] = h[first + i];
        slots[i] = (leaves[first + i] * kSumLanes + i % kSumLanes) * sizeof(LeafSums);
      }
#pragma GCC unroll 4
      for (int i = 0; i < size; ++i) {
        auto* sum = reinterpret_cast<LeafSums*>(reinterpret_cast<char*>(sums) + slots[i]);
        *reinterpret_cast<Two*>(sum) += reinterpret_cast<const Two*>(pairs)[i];
        ++sum->rows;
      }
    }
  });
}

void add_scores(const void* numbers, bool wide, const double* values, int n, double* __restrict score) {
  with_width(numbers, wide, [&](auto* leaves) {
    for (int i = 0; i < n; ++i) score[i] += values[leaves[i]];
  });
}

}  // namespace
}  // namespace adagbdt
