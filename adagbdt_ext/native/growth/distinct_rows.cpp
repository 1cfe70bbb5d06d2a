#include "growth/distinct_rows.h"

#include <cmath>

#include "support/parallel.h"
#include "support/random.h"

namespace adagbdt {
namespace {

template <typename Body>
void with_values(const Column& column, const Body& body) {
  column.wide ? body(static_cast<const uint16_t*>(column.data))
              : body(static_cast<const uint8_t*>(column.data));
}

// Of the rows row_at(0) to row_at(n - 1). Each column has a random factor, so two rows that differ share a
// fingerprint with a chance of about 2^-63.
template <typename RowAt>
std::vector<uint64_t> fingerprints(const BinTable& table, int n, const RowAt& row_at, int threads) {
  std::vector<uint64_t> prints(n);
  for_blocks(threads, n, [&](Block block, int) {
    for (size_t c = 0; c < table.columns.size(); ++c) {
      with_values(table.columns[c], [&, factor = derive_key(0, c)](auto* values) {
        for (int i = block.begin; i < block.begin + block.size; ++i) prints[i] += factor * values[row_at(i)];
      });
    }
  });
  return prints;
}

// If at most half of N rows are distinct, two random ones are equal with a chance of 1 / N or more. So there
// are 32 equal pairs among 8 sqrt(N) of them, on average and at the least.
bool may_be_half_copies(const BinTable& table, int threads) {
  constexpr int kLeastCopies = 12;
  std::vector<int> rows(8 * std::sqrt(table.rows));
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = derive_key(1, i) % table.rows;
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  std::vector<uint64_t> prints = fingerprints(table, rows.size(), [&](int i) { return rows[i]; }, threads);
  std::sort(prints.begin(), prints.end());
  return prints.end() - std::unique(prints.begin(), prints.end()) >= kLeastCopies;
}

// Fills in the numbers and the copies. Returns the first copy of each distinct row, or none past `most`.
std::vector<int> number_rows(const std::vector<uint64_t>& prints, size_t most, DistinctRows* distinct) {
  constexpr size_t kAhead = 16;
  std::vector<int> firsts, slots(2 * most + 1, -1);  // open addressing
  const auto home_of = [&](size_t row) { return (derive_key(prints[row], 0) >> 32) * slots.size() >> 32; };
  distinct->numbers.resize(prints.size());
  for (size_t row = 0; row < prints.size(); ++row) {
    __builtin_prefetch(&slots[home_of(std::min(row + kAhead, prints.size() - 1))]);
    size_t slot = home_of(row);
    while (slots[slot] >= 0 && prints[firsts[slots[slot]]] != prints[row]) slot = (slot + 1) % slots.size();
    if (slots[slot] < 0) {
      if (firsts.size() == most) return {};
      slots[slot] = firsts.size();
      firsts.push_back(row);
      distinct->copies.push_back(0);
    }
    ++distinct->copies[distinct->numbers[row] = slots[slot]];
  }
  return firsts;
}

BinTable table_of(const BinTable& whole, const std::vector<int>& rows, int threads) {
  BinTable table{static_cast<int>(rows.size()), whole.features, whole.columns, {}};
  table.copies.resize(whole.columns.size());
  for_tasks(threads, whole.columns.size(), [&](int c, int) {
    with_values(whole.columns[c], [&](auto* values) {
      using Bin = std::decay_t<decltype(*values)>;
      auto* copy = reinterpret_cast<Bin*>(table.copies[c].reserve(rows.size() * sizeof(Bin)));
      std::transform(rows.begin(), rows.end(), copy, [values](int row) { return values[row]; });
      table.columns[c].data = copy;
    });
  });
  return table;
}

}  // namespace

std::optional<DistinctRows> find_distinct_rows(const BinTable& table, int threads) {
  constexpr int kMostRows = UINT32_MAX / uint32_t(kWeightUnit);  // so that the weight of a row's copies fits
  if (!table.entries.empty() || table.rows > kMostRows || !may_be_half_copies(table, threads))
    return std::nullopt;
  DistinctRows distinct;
  const std::vector<int> firsts = number_rows(
      fingerprints(table, table.rows, [](int row) { return row; }, threads), table.rows / 2, &distinct);
  if (firsts.empty()) return std::nullopt;
  distinct.table = table_of(table, firsts, threads);
  return distinct;
}

}  // namespace adagbdt
