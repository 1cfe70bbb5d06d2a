// Counter-based random numbers: a row's number depends on the key and the row, never on a thread.
#pragma once

#include <cstdint>

namespace adagbdt {

// Derives an independent key from a key and a counter (the SplitMix64 step).
static inline uint64_t derive_key(uint64_t key, uint64_t counter) {
  uint64_t x = key + (counter + 1) * 0x9e3779b97f4a7c15ULL;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

// A keyed permutation of the 32-bit integers, so no two rows hold the same ticket. It uses only 32-bit
// multiplies, which every vector unit has. `Rows` is a uint32_t or a vector of them.
template <typename Rows>
static inline Rows tickets(uint64_t key, Rows rows) {
  Rows x = rows * 0x9e3779b1U + static_cast<uint32_t>(key);
  x = (x ^ (x >> 16)) * 0x85ebca6bU;
  x ^= static_cast<uint32_t>(key >> 32);
  x = (x ^ (x >> 13)) * 0xc2b2ae35U;
  return x ^ (x >> 16);
}

static inline uint32_t ticket(uint64_t key, uint32_t row) { return tickets(key, row); }

// In [0, 1).
static inline float unit_interval(uint32_t bits) {
  return static_cast<float>(static_cast<int32_t>(bits >> 8)) * 0x1p-24f;
}

}  // namespace adagbdt
