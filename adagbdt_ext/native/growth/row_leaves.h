// The leaf that every training row falls into under the current tree.
#pragma once

#include "growth/bin_table.h"
#include "sampling/gradients.h"
#include "support/parallel.h"

namespace adagbdt {

class RowLeaves {
 public:
  static constexpr int kMostLeaves = 1 << 16;
  // Vector routing visits every split for every row. Past this many, partitioning row numbers is faster.
  static constexpr int kMostVectorLeaves = 1024;
  static constexpr int kDropped = -1;

  // These three return the sums of this worker's bag by leaf, which stay zero if there are no gradients.
  std::vector<LeafSums> route(const BinTable& table, const Shape& shape, const Gradients& gradients,
                              int threads);
  // Takes each leaf's rows from members(leaf), a pair of pointers to ascending numbers.
  using Members = std::function<std::pair<const int*, const int*>(int leaf)>;
  std::vector<LeafSums> assign(int leaves, const Members& members, const Gradients& gradients, int threads);
  // After pruning: `survivors` maps old leaves to new ones, and only rows of kDropped leaves are routed
  // again.
  std::vector<LeafSums> reroute(const BinTable& table, const Shape& pruned, const std::vector<int>& survivors,
                                const Gradients& gradients, int threads);

  // The rows of each of a few leaves, in ascending order.
  std::vector<std::vector<int>> rows_in(const std::vector<int>& leaves, int threads) const;
  void add_scores(const std::vector<double>& values, double* score, int threads) const;

  // Calls body with each row's leaf number, one or two bytes wide. Leaf i has the number stored_as()[i].
  template <typename Body>
  void with_numbers(const Body& body) const {
    wide_ ? body(static_cast<uint16_t*>(at(0))) : body(static_cast<uint8_t*>(at(0)));
  }
  const std::vector<int>& stored_as() const { return stored_as_; }

 private:
  void reserve(int rows, int leaves);
  void* at(int row) const { return numbers_.data() + static_cast<size_t>(row) * (wide_ ? 2 : 1); }
  template <typename Fill>
  void sum(int leaves, const Gradients& gradients, int threads, const Fill& fill);

  Buffer<uint8_t> numbers_;
  Buffer<LeafSums> stripes_;  // each stripe's totals
  int rows_ = 0;
  bool wide_ = false;
  std::vector<int> stored_as_;  // each leaf's number in numbers_; they differ after pruning
  std::vector<LeafSums> sums_;  // by that number, as first routed
};

inline LeafSums& operator+=(LeafSums& to, const LeafSums& from) {
  to.gradient += from.gradient;
  to.hessian += from.hessian;
  to.rows += from.rows;
  return to;
}

}  // namespace adagbdt
