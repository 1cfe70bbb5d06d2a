// What the splits of some trees ask of a row. Large trees ask the same few thousand questions over and over.
#pragma once

#include <unordered_map>
#include <vector>

#include "tables/tree_view.h"

namespace adagbdt {

class Questions {
 public:
  static constexpr int kCategorical = 4;  // a kind, after the two bits of TreeView::Missing
  // All categorical splits of a column count as one.
  struct Question {
    double threshold;
    int column, kind;
  };

  // Writes the number of each split's question.
  void add(const TreeView& tree, int* numbers);

  const std::vector<Question>& list() const { return list_; }
  // A bit for each category that some split of the column sends left.
  const std::vector<uint32_t>& categories(int column) const { return categories_.at(column); }

 private:
  int* slot_of(const Question& question);
  void grow();
  int enter(const TreeView& tree, int split);

  std::vector<Question> list_;
  std::vector<int> slots_;  // a hash table of numbers, or -1
  std::unordered_map<int, std::vector<uint32_t>> categories_;
};

}  // namespace adagbdt
