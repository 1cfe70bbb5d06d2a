#include "tables/tally.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <type_traits>

namespace adagbdt {
namespace {

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
template <typename T>
constexpr Bits<T> kSign = Bits<T>{1} << (8 * sizeof(T) - 1);

template <typename To, typename From>
To recast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Keys sort as their values do, with NaN at both ends. Negating keeps a whole number's low bits clear.
template <typename T>
Bits<T> key_of(T value) {
  const auto bits = recast<Bits<T>>(value);
  return bits & kSign<T> ? -bits : bits | kSign<T>;
}

template <typename T>
T value_of(Bits<T> key) {
  return recast<T>(static_cast<Bits<T>>(key & kSign<T> ? key ^ kSign<T> : -key));
}

// A radix sort by the highest bits that vary. That orders floats wholly, and leaves doubles in short runs.
template <typename Key>
Key* sort_keys(Key* keys, Key* spare, int n) {
  constexpr int kDigits = 3, kBits = 11, kMask = (1 << kBits) - 1, kLeastForRadix = 128;
  if (n < kLeastForRadix) return std::sort(keys, keys + n), keys;
  uint64_t varying = 0;
  for (int i = 0; i < n; ++i) varying |= keys[i] ^ keys[0];
  const int lowest = sizeof(Key) == 4 ? 0 : std::max(0, 64 - __builtin_clzll(varying | 1) - kDigits * kBits);
  int starts[kDigits][kMask + 1] = {};
  for (int i = 0; i < n; ++i) {
    for (int digit = 0; digit < kDigits; ++digit) ++starts[digit][keys[i] >> lowest >> digit * kBits & kMask];
  }
  for (int digit = 0; digit < kDigits; ++digit) {
    const int shift = lowest + digit * kBits;
    if (!(varying >> shift & kMask)) continue;
    int* next = starts[digit];
    std::exclusive_scan(next, next + kMask + 1, next, 0);
    for (int i = 0; i < n; ++i) spare[next[keys[i] >> shift & kMask]++] = keys[i];
    std::swap(keys, spare);
  }
  if (!(varying & ((uint64_t{1} << lowest) - 1))) return keys;
  for (int i = 1; i < n; ++i) {
    if (keys[i - 1] <= keys[i]) continue;
    int first = i - 1, end = i + 1;
    while (first > 0 && keys[first - 1] >> lowest == keys[i] >> lowest) --first;
    while (end < n && keys[end] >> lowest == keys[i] >> lowest) ++end;
    std::sort(keys + first, keys + end);
    i = end;
  }
  return keys;
}

}  // namespace

// Gives up on a sample with more distinct values than a table in cache holds with few collisions.
template <typename T>
bool Tally::count_by_hash(const T* sample, int n) {
  constexpr int kMostBits = 15, kSlotsPerValue = 8;
  int bits = 4;
  while (bits < kMostBits && 1 << bits < n) ++bits;
  const size_t slots = size_t{1} << bits;
  const int most = slots / kSlotsPerValue;
  auto* held = reinterpret_cast<Bits<T>*>(keys_.reserve(slots));  // 0 in a free slot
  auto* distinct = reinterpret_cast<Bits<T>*>(spare_.reserve(2 * most));
  std::fill_n(held, slots, 0);
  slot_counts_.resize(std::max(slots, slot_counts_.size()));
  int* const seen = slot_counts_.data();
  const auto home = [shift = 64 - bits](uint64_t word) {
    return (sizeof(T) == 8 ? word ^ word >> 32 : word) * 0x9e3779b97f4a7c15 >> shift;
  };
  const auto probe = [&](size_t slot, Bits<T> word) {
    while (held[slot] && held[slot] != word) slot = (slot + 1) & (slots - 1);
    return slot;
  };
  int size = 0;
  for (int i = 0; i < n; ++i) {
    const auto word = recast<Bits<T>>(sample[i]);
    size_t slot = home(word);
    if (__builtin_expect(held[slot] != word, false) && !held[slot = probe(slot, word)]) {
      if (size == most) return false;
      held[slot] = word, seen[slot] = 0;
      distinct[size++] = key_of(sample[i]);
    }
    ++seen[slot];
  }
  const Bits<T>* sorted = sort_keys(distinct, distinct + most, size);
  values.resize(size), counts.resize(size);
  for (int i = 0; i < size; ++i) {
    const T value = value_of<T>(sorted[i]);
    const auto word = recast<Bits<T>>(value);
    values[i] = value, counts[i] = seen[probe(home(word), word)];
  }
  return true;
}

template <typename T>
void Tally::count_by_sorting(const T* sample, int n) {
  auto* keys = reinterpret_cast<Bits<T>*>(keys_.reserve(n));
  for (int i = 0; i < n; ++i) keys[i] = key_of(sample[i]);
  keys = sort_keys(keys, reinterpret_cast<Bits<T>*>(spare_.reserve(n)), n);
  values.resize(n), counts.resize(n);
  int size = 0;
  for (int i = 0; i < n; ++i) {  // without a branch: a run's last key writes last
    values[size] = value_of<T>(keys[i]), counts[size] = i + 1;
    size += i + 1 == n || keys[i + 1] != keys[i];
  }
  values.resize(size), counts.resize(size);
  std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
}

template <typename T>
void Tally::count(const T* sample, int n) {
  if (!count_by_hash(sample, n)) count_by_sorting(sample, n);
  nans = 0;
  for (; !values.empty() && std::isnan(values.back()); values.pop_back(), counts.pop_back())
    nans += counts.back();
  size_t first = 0;
  while (first < values.size() && std::isnan(values[first])) nans += counts[first++];
  values.erase(values.begin(), values.begin() + first);
  counts.erase(counts.begin(), counts.begin() + first);
}

template void Tally::count(const float*, int);
template void Tally::count(const double*, int);

}  // namespace adagbdt
