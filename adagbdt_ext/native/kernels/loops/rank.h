// Binary search for a vector of values at a time, with the upper levels of the tree read by shuffles.
#pragma once

#include "kernels/binning.h"
#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {
namespace edge_search {

constexpr int kLanes = kLanesOf<float>;
// Beyond this many nodes in a level, a load for each lane is cheaper.
constexpr int kMostShuffled = kCanShuffle ? 8 * kLanes : 1;
// Searches in flight: each level waits for the one before.
constexpr int kVectors = 4, kBatch = kVectors * kLanes;

using Floats = Vector<float>;
using Ints = Vector<int32_t>;

template <int Size>
inline Floats shuffled(const float* level, Ints at) {
  if constexpr (Size == 1) {
    return splat(level[0]);
  } else if constexpr (Size <= kLanes) {
    return __builtin_shuffle(load<Floats>(level), at);
  } else if constexpr (Size == 2 * kLanes) {
    return __builtin_shuffle(load<Floats>(level), load<Floats>(level + kLanes), at);
  } else {
    const Floats low = shuffled<Size / 2>(level, at), high = shuffled<Size / 2>(level + Size / 2, at);
    return at << (32 - __builtin_ctz(Size)) < 0 ? high : low;
  }
}

inline Floats gathered(const float* level, Ints at) {
  Floats nodes;
  for (int lane = 0; lane < kLanes; ++lane) nodes[lane] = level[at[lane]];
  return nodes;
}

struct Search {
  Floats value, bound;  // the least edge so far that is not below the value
  Ints at;

  void pass(Floats node) {
    const Ints above = value > node;
    bound = above ? bound : node;
    at = above ? at + at + 1 : at + at;
  }
};

template <int Level = 0>
__attribute__((always_inline)) inline void descend(const EdgeTree& tree, Search* searches) {
  if constexpr (1 << Level <= kMostShuffled) {
    if (Level == tree.levels) return;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v)
      searches[v].pass(shuffled<1 << Level>(tree.nodes + (1 << Level), searches[v].at));
    descend<Level + 1>(tree, searches);
  } else {
    for (int level = Level; level < tree.levels; ++level) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        searches[v].pass(gathered(tree.nodes + (1 << level), searches[v].at));
    }
  }
}

template <typename T>
bool rank(const EdgeTree& edges, const T* values, int n, uint16_t* codes) {
  const EdgeTree tree = edges;
  Ints most{};
  T last[kBatch];
  for (int first = 0; first < n; first += kBatch) {
    const T* batch = values + first;
    if (n - first < kBatch) {
      for (int i = 0; i < kBatch; ++i) last[i] = i < n - first ? batch[i] : 0;
      batch = last;
    }
    Search searches[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      Vector<T, kLanes * sizeof(T)> lanes;  // doubles take two registers, which load() could not return
      std::memcpy(&lanes, batch + v * kLanes, sizeof lanes);
      searches[v] = {__builtin_convertvector(lanes, Floats), splat(__builtin_nanf("")), Ints{}};
    }
    descend(tree, searches);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const Search& search = searches[v];
      Ints code = search.value != search.value ? tree.nan_code : search.at;
      if constexpr (sizeof(T) > sizeof(float)) {
        code = search.value == search.bound ? kTied : code;
        most = code > most ? code : most;
      }
      store(codes + first + v * kLanes, __builtin_convertvector(code, Vector<uint16_t, kVectorBytes / 2>));
    }
  }
  bool tied = false;
  for (int lane = 0; lane < kLanes; ++lane) tied |= most[lane] == kTied;
  return tied;
}

}  // namespace edge_search
}  // namespace
}  // namespace adagbdt
