// Finding the copies of rows, and growing on one of each.
#include <set>

#include "engine/engine.h"
#include "small_table.h"

namespace adagbdt {
namespace {

// Each row past the first `originals` is a copy of an earlier one, so some have far more copies than others.
struct Repeats {
  Repeats(int rows, int originals)
      : table(rows, {numeric(50, 49), numeric(400), categorical(30), numeric(250), numeric(250)}, dice) {
    for (int row = 0; row < rows; ++row) {
      const int source = row < originals ? row : dice.below(row);
      for (TestColumn& column : table.bins) column.set(row, column[source]);
      table.g[row] = dice.normal() + std::sin(table.bins[1][row] / 50.f) + table.bins[2][row] % 3;
      table.h[row] = 0.5f + dice.below(3);
    }
  }
  Dice dice;
  SmallTable table;
};

std::vector<int> row_of(const BinTable& table, int row) {
  std::vector<int> values;
  for (const Column& column : table.columns) values.push_back(column.at(row));
  return values;
}

TEST(each_row_finds_its_one_distinct_row) {
  for (const int originals : {1, 300, 9000}) {
    const Repeats test(20'000, originals);
    const std::optional<DistinctRows> distinct = find_distinct_rows(test.table.data, 3);
    CHECK(distinct.has_value());
    std::set<std::vector<int>> naive;
    std::vector<int> copies(distinct->table.rows);
    for (int row = 0; row < 20'000; ++row) {
      naive.insert(row_of(test.table.data, row));
      CHECK(row_of(distinct->table, distinct->numbers[row]) == row_of(test.table.data, row));
      ++copies[distinct->numbers[row]];
    }
    CHECK(naive.size() == copies.size() && copies == distinct->copies);
  }
}

TEST(a_table_that_is_over_half_distinct_is_left_alone) {
  for (const int originals : {10'100, 20'000})
    CHECK(!find_distinct_rows(Repeats(20'000, originals).table.data, 2));
}

TEST(merged_rows_grow_the_tree_of_all_rows) {
  Repeats test(30'000, 6000);
  const std::optional<DistinctRows> distinct = find_distinct_rows(test.table.data, 1);
  const std::vector<uint64_t> bag = test.dice.bits(30'000, 0.7);
  PackedSample plain, merged;
  for (int tree = 0; tree < 12; ++tree) {
    TreeSettings settings;
    settings.min_rows = tree % 4 < 2 ? 700 : 0;
    const std::vector<int> features = tree < 8 ? test.table.all : std::vector{1, 3 + tree % 2};
    const int threads = 1 + tree % 3;
    Gradients gradients = test.table.gradients();
    if (tree % 2) gradients.bag = bag.data();
    RowSample sample;
    sample.draw({}, gradients, kAlone, 1);
    CHECK(plain.pack(test.table.data, sample, features, 1) &&
          merged.merge(*distinct, sample, features, threads));
    CHECK(merged.size() == distinct->table.rows && merged.weight() == plain.weight());
    const Shape expected = Grower().grow({test.table.data, plain, settings, features, 0}, 1),
                found = Grower().grow({test.table.data, merged, settings, features, 0}, threads);
    CHECK(expected.size() > 10 && found.size() == expected.size());
    for (int i = 0; i < found.size(); ++i) {
      const Split &a = found[i].split, &b = expected[i].split;
      CHECK(found[i].leaf == expected[i].leaf && a.feature == b.feature && a.gain == b.gain);
      CHECK(a.threshold == b.threshold && a.categories == b.categories);
    }
  }
}

}  // namespace
}  // namespace adagbdt
