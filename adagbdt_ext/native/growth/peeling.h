// Taking a few of thousands of categories off a large node. A tree on such a column is mostly a chain of
// these splits, and partitioning would pass over nearly all rows at each link.
#pragma once

#include <deque>
#include <mutex>

#include "growth/node.h"

namespace adagbdt {

// The rows that leave are found in a list for each category. Those that stay are only kept as bits, which the
// next link takes over. It serves one table.
class Peeling {
 public:
  void reset(const SearchContext& context, int threads);

  // Whether the node's best split is one to peel.
  bool suits(const Node& node);
  // Writes the rows that go left, and returns their number. The right child gets the others as its `members`.
  int peel(Node* node, uint32_t* left, int thread);
  // Writes a node's members in ascending order.
  static void list_members(const std::vector<uint64_t>& members, uint32_t* rows);

 private:
  struct Lists {
    std::once_flag made;
    std::vector<uint32_t> rows, starts;  // the rows of each value, and where they begin
  };
  const Lists& lists_of(int column);

  const SearchContext* context_ = nullptr;
  std::deque<Lists> lists_;  // by dense column, made on first use
  // By thread: a bit per row, then one per word of those. All are 0 between uses.
  std::vector<std::vector<uint64_t>> marks_;
};

}  // namespace adagbdt
