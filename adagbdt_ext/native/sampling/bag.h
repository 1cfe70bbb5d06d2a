// LightGBM's bagging. Under the same seed these are the very bags that gbdt draws.
#pragma once

#include <cstdint>
#include <vector>

namespace adagbdt {

struct BagSettings {
  int seed = 0;
  double fraction = 1;
  // If there are labels, rows with one above zero have this fraction.
  const float* label = nullptr;
  double positive_fraction = 1;
  // If there are queries, whole ones are drawn. Query i is the rows query_starts[i] .. query_starts[i + 1]
  // - 1.
  const int* query_starts = nullptr;
  int queries = 0;
};

class Bag {
 public:
  // Draws the next bag. The seed counts only for the first one.
  void draw(const BagSettings& settings, int rows, int threads);

  const uint64_t* bits() const { return bits_.data(); }  // one per row
  int size() const { return size_; }

 private:
  std::vector<uint32_t> generators_;
  std::vector<uint64_t> bits_;
  int size_ = 0;
};

}  // namespace adagbdt
