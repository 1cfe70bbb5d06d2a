#include "growth/category_classes.h"

#include <cstring>
#include <map>

namespace adagbdt {
namespace {

constexpr size_t kMostClasses = 256;

// A step's values on the side that has fewer: by default at most 32.
struct Minority {
  Step* step;
  bool right;
  std::vector<int> values{};
};

Minority minority_of(Step* step, int values) {
  std::vector<uint64_t> words((values + 63) / 64);
  std::memcpy(words.data(), step->rule.table, (values + 7) / 8);
  const auto full = [&](uint64_t word) { return std::count(words.begin(), words.end(), word); };
  Minority minority{step, full(0) > full(~uint64_t{0})};
  for (size_t i = 0; i < words.size(); ++i) {
    for (uint64_t word = minority.right ? words[i] : ~words[i]; word; word &= word - 1) {
      if (const int value = 64 * i + __builtin_ctzll(word); value < values) minority.values.push_back(value);
    }
  }
  return minority;
}

// Parts the values from the others of their classes, unless that makes too many. `sizes` is by class.
bool refine(const std::vector<int>& values, std::vector<uint8_t>* class_of, std::vector<int>* sizes) {
  int moving[kMostClasses] = {}, destination[kMostClasses];
  for (const int value : values) ++moving[(*class_of)[value]];
  size_t classes = sizes->size();
  for (size_t c = 0; c < sizes->size(); ++c)
    destination[c] = 0 < moving[c] && moving[c] < (*sizes)[c] ? classes++ : c;
  if (classes > kMostClasses) return false;
  sizes->resize(classes);
  for (const int value : values) {
    uint8_t& own = (*class_of)[value];
    --(*sizes)[own];
    ++(*sizes)[own = destination[own]];
  }
  return true;
}

}  // namespace

CategoryClasses::CategoryClasses(const BinTable& table, std::vector<Step>* steps) {
  std::map<int, std::vector<Minority>> by_column;
  for (Step& step : *steps) {
    const Column& column = table.columns[step.rule.column];
    if (step.rule.table && column.wide && !column.entries)
      by_column[step.rule.column].push_back(minority_of(&step, column.values));
  }
  constexpr int kStepsWorthALookUp = 3;
  for (const auto& [column, minorities] : by_column) {
    for (auto next = minorities.begin(); minorities.end() - next >= kStepsWorthALookUp;) {
      const int values = table.columns[column].values, stand_in = table.columns.size() + groupings_.size();
      std::vector<uint8_t> class_of(values);
      std::vector<int> sizes{values};
      auto first = next;
      while (next != minorities.end() && refine(next->values, &class_of, &sizes)) ++next;
      for (; first != next; ++first) {
        std::array<uint8_t, 32>& bits = tables_.emplace_back();
        for (const int value : first->values) bits[class_of[value] / 8] |= 1 << class_of[value] % 8;
        for (uint8_t& byte : bits) byte = first->right ? byte : ~byte;
        first->step->rule = {stand_in, 0, 0, -1, false, bits.data()};
        first->step->column = {nullptr, false};
      }
      groupings_.push_back({column, std::move(class_of)});
    }
  }
}

}  // namespace adagbdt
