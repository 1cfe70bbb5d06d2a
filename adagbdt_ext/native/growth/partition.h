// Dividing a node's rows between its children.
#pragma once

#include "growth/column_window.h"
#include "growth/peeling.h"
#include "support/crew.h"

namespace adagbdt {

class Partition {
 public:
  // About what divide() costs, in processor cycles.
  static constexpr double kCyclesPerRow = 6;

  void reset(const SearchContext& context, int threads);
  Node root() const;
  // Gives the children their rows, totals and weights. Several nodes may be divided at once.
  void divide(Node& node, const Team& team);

 private:
  struct alignas(64) Scratch {
    Buffer<uint64_t> rights;         // a bit per row
    std::vector<int> rights_before;  // by block
    ColumnWindow window;
  };
  void describe_children(const Node& node, int left_size, int64_t left_weight) const;
  uint32_t* rows_at(int depth, int begin) const { return rows_[depth % 2].data() + begin; }

  const SearchContext* context_ = nullptr;
  bool weighs_ = false;       // otherwise each row counts as one
  Buffer<uint32_t> rows_[2];  // a node's rows are in one, and its children's at the same place in the other
  Peeling peeling_;
  std::vector<Scratch> scratch_;  // by leader
};

}  // namespace adagbdt
