#include "tables/questions.h"

#include <cstring>

namespace adagbdt {

namespace {

using Question = Questions::Question;

// A question's bits, so that even NaN equals itself.
struct Key {
  explicit Key(const Question& question) : rest(static_cast<uint64_t>(question.column) << 3 | question.kind) {
    std::memcpy(&threshold, &question.threshold, sizeof threshold);
  }
  bool operator!=(Key other) const { return (threshold ^ other.threshold) | (rest ^ other.rest); }
  size_t hash() const {
    constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
    const uint64_t mixed = threshold + rest * kGolden;
    return (mixed ^ mixed >> 32) * kGolden >> 32;
  }
  uint64_t threshold, rest;
};

Question numeric_question(const TreeView& tree, int split) {
  return {tree.threshold[split], tree.column[split], tree.missing(split)};
}

}  // namespace

int* Questions::slot_of(const Question& question) {
  const Key key(question);
  for (size_t slot = key.hash();; ++slot) {
    int* number = &slots_[slot & (slots_.size() - 1)];
    if (*number < 0 || !(Key(list_[*number]) != key)) return number;
  }
}

void Questions::grow() {
  slots_.assign(std::max<size_t>(4 * slots_.size(), 4096), -1);
  for (size_t number = 0; number < list_.size(); ++number) *slot_of(list_[number]) = number;
}

int Questions::enter(const TreeView& tree, int split) {
  constexpr int kSlotsPerQuestion = 4;
  Question question = numeric_question(tree, split);
  if (tree.categorical(split)) {
    question = {0, question.column, kCategorical};
    tree.left_categories(split).add_to(&categories_[question.column]);
  }
  if (kSlotsPerQuestion * list_.size() >= slots_.size()) grow();
  int* number = slot_of(question);
  if (*number < 0) *number = list_.size(), list_.push_back(question);
  return *number;
}

// Most questions are known, and at their first slot. Those are found without a branch, many at once.
void Questions::add(const TreeView& tree, int* numbers) {
  const int splits = tree.leaves - 1;
  if (splits > 0 && list_.empty()) enter(tree, 0);
  constexpr int kBatch = 256;
  for (int first = 0; first < splits; first += kBatch) {
    const int end = std::min(first + kBatch, splits), *slots = slots_.data();
    const size_t last_slot = slots_.size() - 1;
    for (int split = first; split < end; ++split)
      numbers[split] = std::max(slots[Key(numeric_question(tree, split)).hash() & last_slot], 0);
    int others[kBatch], count = 0;
    for (int split = first; split < end; ++split) {
      others[count] = split;
      count += (Key(list_[numbers[split]]) != Key(numeric_question(tree, split))) | tree.categorical(split);
    }
    for (int i = 0; i < count; ++i) numbers[others[i]] = enter(tree, others[i]);
  }
}

}  // namespace adagbdt
