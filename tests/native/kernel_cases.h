// Random inputs for the kernels, and a way to try them on every instruction set.
#pragma once

#include <random>
#include <vector>

#include "check.h"
#include "kernels/kernels.h"

namespace adagbdt {

// Around the ends of each vector width, of a word of bits and of a block.
constexpr int kSizes[] = {
    1, 3, 15, 16, 17, 63, 64, 65, 129, 255, 256, 700, 1024, 2049, kBlockRows - 1, kBlockRows};

class Dice {
 public:
  int below(int end) { return static_cast<int>(engine_() % end); }
  bool chance(double p) { return engine_() < p * 0x1p64; }
  uint64_t word() { return engine_(); }
  float normal() { return std::normal_distribution<float>()(engine_); }

  template <typename Make>
  auto many(int n, const Make& make) {
    std::vector<decltype(make())> values(n);
    for (auto& value : values) value = make();
    return values;
  }

  std::vector<uint64_t> bits(int n, double share) {
    std::vector<uint64_t> words((n + 63) / 64);
    for (int i = 0; i < n; ++i) words[i / 64] |= uint64_t{chance(share)} << i % 64;
    return words;
  }

 private:
  std::mt19937_64 engine_;
};

inline bool bit(const std::vector<uint64_t>& words, int i) { return words[i / 64] >> i % 64 & 1; }

// Runs body(kernels, dice, n) for each size on each set that this CPU runs.
template <typename Table, typename Body>
void on_every_set(const Body& body) {
  for (int index = 0; index <= static_cast<int>(widest_kernel_set()); ++index) {
    const auto set = static_cast<KernelSet>(index);
    Dice dice;
    for (const int n : kSizes) {
      try {
        body(table_for<Table>(set), dice, n);
      } catch (const std::exception& error) {
        throw std::runtime_error(error.what() + (" with " + std::to_string(n) + " rows on " + name_of(set)));
      }
    }
  }
}

// Exactly as long as its values, so that the sanitizer sees any overrun.
struct TestColumn {
  TestColumn(int rows, bool is_wide) : wide(is_wide), bytes(rows * (wide ? 2 : 1)) {}
  TestColumn(int rows, bool is_wide, Dice& dice) : TestColumn(rows, is_wide) {
    for (int row = 0; row < rows; ++row) set(row, dice.below(values()));
  }
  void set(int row, int value) {
    if (wide) bytes[2 * row + 1] = value / 256;
    bytes[wide ? 2 * row : row] = value % 256;
  }
  int values() const { return wide ? 2500 : 256; }
  int operator[](int row) const { return wide ? bytes[2 * row] + 256 * bytes[2 * row + 1] : bytes[row]; }
  ColumnData data() const { return {bytes.data(), wide}; }

  bool wide;
  std::vector<uint8_t> bytes;
};

// A random rule of any kind, with the side of each value worked out apart from it.
struct TestRule {
  TestRule(int values, Dice& dice) : right(values), table(values / 8 + 1) {
    if (dice.chance(0.3)) {
      for (int value = 0; value < values; ++value)
        table[value / 8] |= (right[value] = dice.chance(0.5)) << value % 8;
      if (dice.chance(0.7)) {
        rule.pages = table.size() / kTablePageBytes + 1;
        table.resize(rule.pages * kTablePageBytes);
      }
      rule.table = table.data();
      return;
    }
    rule.length = 1 + dice.below(values - 1);
    rule.first = dice.below(values - rule.length + 1);
    rule.exception = dice.chance(0.5) ? dice.below(values) : -1;
    rule.inverted = dice.chance(0.5);
    std::fill_n(right.begin() + rule.first, rule.length, true);
    if (rule.exception >= 0) right[rule.exception].flip();
    if (rule.inverted) right.flip();
  }
  TestRule(TestRule&&) = default;

  Rule rule{};
  std::vector<bool> right;
  std::vector<uint8_t> table;
};

}  // namespace adagbdt
