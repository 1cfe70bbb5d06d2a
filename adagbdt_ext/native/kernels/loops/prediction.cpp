#include "kernels/prediction.h"

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

constexpr int kMaskBytes = sizeof(RowMask);

// Calls body with the offset of each vector in a mask.
template <typename Body>
[[gnu::always_inline]] inline void for_parts(const Body& body) {
#pragma GCC unroll 4
  for (int at = 0; at < kMaskBytes; at += kVectorBytes) body(at);
}

// One vector of the mask of the rows whose byte passes the test.
template <typename Test>
[[gnu::always_inline]] inline Bytes marked(const uint8_t* page, const Test& test) {
  Bytes bits{};
#pragma GCC unroll 8
  for (int bit = 0; bit < 8; ++bit)
    bits = test(load<Bytes>(page + bit * kMaskBytes)) ? bits + splat<uint8_t>(1 << bit) : bits;
  return bits;
}

// Only each half of the byte is compared. A mask is then one operation on three of those.
void mark_above(const uint8_t* page, int count, bool missing, RowMask* masks) {
  for_parts([&](int at) {
    const auto above = [&](uint8_t kept, uint8_t limit) {
      return marked(page + at, [=](Bytes x) { return (x & kept) > limit; });
    };
    const Bytes present = missing ? ~above(255, kPageTop) : Bytes{};
    Bytes low_above[16], from = ~Bytes{};
    for (int low = 0; low < lesser(count, 16); ++low) low_above[low] = above(15, low);
    RowMask* out = masks;
    for (int first = 0; first < count; first += 16) {
      const Bytes beyond = above(255, first + 15);
      for (int low = 0; low < lesser(count - first, 16); ++low) {
        const Bytes rows = beyond | (from & low_above[low]);
        store(out++->bytes + at, rows);
        if (missing) store(out++->bytes + at, rows & present);
      }
      from = beyond;
    }
  });
}

void clear_listed(const uint8_t* page, const uint8_t* set, RowMask* mask) {
  const ByteSet listed(set);
  for_parts([&](int at) {
    const Bytes others = marked(page + at, [&](Bytes x) { return listed.lacks(x); });
    store(mask->bytes + at, load<Bytes>(mask->bytes + at) & others);
  });
}

// Bit j of a byte of vector i changes places with bit i of that byte of vector j.
[[gnu::always_inline]] inline void transpose(Words* vectors) {
#pragma GCC unroll 3
  for (int span = 4; span > 0; span /= 2) {
    const uint32_t lower = UINT32_MAX / ((1 << span) + 1);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      if (i & span) continue;
      const Words a = vectors[i], b = vectors[i + span];
      vectors[i] = (a & lower) | (b << span & ~lower);
      vectors[i + span] = (a >> span & lower) | (b & ~lower);
    }
  }
}

// Turns kBytes * 8 digits of Gray's code into numbers.
template <int kBytes>
void decode(const RowMask* digits, uint16_t* __restrict ranks) {
  alignas(64) uint8_t bytes[kBytes][kMaskRows];
  for (int at = 0; at < kMaskBytes; at += kVectorBytes) {
    Words parity{}, bits[8];
    for (int byte = kBytes - 1; byte >= 0; --byte) {
#pragma GCC unroll 8
      for (int i = 7; i >= 0; --i) bits[i] = parity ^= load<Words>(digits[8 * byte + i].bytes + at);
      transpose(bits);
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) store(bytes[byte] + i * kMaskBytes + at, bits[i]);
    }
  }
  for (int row = 0; row < kMaskRows; ++row)
    ranks[row] = bytes[0][row] | (kBytes > 1 ? bytes[kBytes - 1][row] << 8 : 0);
}

// Gray's code flips one digit at each border: the one at its lowest set bit. So the code of a row's rank is
// the sum of the flips at the borders that it has reached.
void add_flips(const RowMask* reached, int borders, RowMask* digits) {
  for_parts([&](int at) {
    const auto part = [at](const RowMask& mask) { return load<Words>(mask.bytes + at); };
    for (int digit = 3; digit < 16; ++digit) store(digits[digit].bytes + at, Words{});
    Words low[3] = {};
    for (int first = 0; first < borders; first += 8) {
      const RowMask* next = reached + first;
      low[0] ^= part(next[1]) ^ part(next[3]) ^ part(next[5]) ^ part(next[7]);
      low[1] ^= part(next[2]) ^ part(next[6]);
      low[2] ^= part(next[4]);
      RowMask& high = digits[__builtin_ctz(first + 8)];
      store(high.bytes + at, part(high) ^ part(next[8]));
    }
    for (int digit = 0; digit < 3; ++digit) store(digits[digit].bytes + at, low[digit]);
  });
}

void rank_exits(const BorderStep* steps, int count, const RowMask* masks, RowMask* reached, uint16_t* ranks) {
  for_parts([&](int at) {
    store(reached[0].bytes + at, ~Words{});
    for (int i = 1; i <= kBorderOverrun; ++i) store(reached[count + i].bytes + at, Words{});
  });
  for (const BorderStep* step = steps; step != steps + count; ++step) {
    const RowMask &first = reached[step->first], &end = reached[step->end], &rights = masks[step->rights];
    RowMask& border = reached[step->border];
    for_parts([&](int at) {
      const auto part = [at](const RowMask& mask) { return load<Words>(mask.bytes + at); };
      store(border.bytes + at, part(end) | (part(first) & part(rights)));
    });
  }
  RowMask digits[16];
  add_flips(reached, count, digits);
  count < 256 ? decode<1>(digits, ranks) : decode<2>(digits, ranks);
}

// One load for each row, with nothing between them, so that many wait for memory at once.
template <typename T>
[[gnu::always_inline]] inline void look_up(const T* table, const uint32_t* at, int n, uint32_t* found) {
#pragma GCC unroll 8
  for (int i = 0; i < n; ++i) found[i] = scalar<uint32_t>(table[at[i]]);
}

// Keeps the rows whose node is not a leaf, and returns their count.
inline int drop_arrived(int n, uint32_t* nodes, uint32_t* rows) {
  store(nodes + n, ~Words{});
  int kept = 0;
  for (int i = 0; i < n; i += kWordLanes) {
    const Words lanes = load<Words>(nodes + i);
    store_chosen(rows + kept, load<Words>(rows + i), ~top_bits(lanes));
    kept += store_chosen(nodes + kept, lanes, ~top_bits(lanes));
  }
  return kept;
}

// All rows go down one level at a time, so that no branch depends on a row.
void walk(const MaskedTree& tree, const int* exits, const RowMask* masks, int n, uint16_t* ranks) {
  constexpr int kRoom = kMaskRows + kWordLanes;
  alignas(64) uint32_t rows[kRoom], nodes[kRoom], found[kRoom];
  for (int row = 0; row < n; ++row) rows[row] = row, found[row] = ranks[row];
  look_up(exits, found, n, nodes);
  for (int row = 0; row < n; ++row) ranks[row] = ~nodes[row];
  const int* const children[] = {tree.left, tree.right};
  for (int count = n; (count = drop_arrived(count, nodes, rows)) > 0;) {
    const auto update = [&](const auto& next) {
      for (int i = 0; i < count; i += kWordLanes)
        store(found + i, next(load<Words>(found + i), load<Words>(rows + i)));
    };
    look_up(tree.rights, nodes, count, found);
    update([](Words mask, Words row) { return mask * kMaskBytes + row % kMaskBytes; });
    look_up(reinterpret_cast<const uint8_t*>(masks), found, count, found);
    update([](Words byte, Words row) { return byte >> row / kMaskBytes & 1; });
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) {
      const uint32_t child = children[found[i]][nodes[i]];
      nodes[i] = child, ranks[rows[i]] = ~child;
    }
  }
}

}  // namespace

template <>
PredictionKernels compiled_table<PredictionKernels, KERNEL_SET>() {
  return {mark_above, clear_listed, rank_exits, walk};
}

}  // namespace adagbdt
