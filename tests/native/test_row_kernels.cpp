// Partitioning and routing.
#include "kernel_cases.h"
#include "kernels/route_plan.h"

namespace adagbdt {
namespace {

TEST(a_rule_sends_each_value_to_its_side) {
  Dice dice;
  for (int trial = 0; trial < 100; ++trial) {
    const TestRule test(256, dice);
    for (int value = 0; value < 256; ++value) CHECK(goes_right(test.rule, value) == test.right[value]);
  }
}

TEST(partition_keeps_the_order_of_each_side) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    // Small gaps have their bits picked by vector, but for those that a rare leap throws out of its reach.
    for (const int gap : {1, 3, 6, 25, 50}) {
      uint32_t row = dice.below(100);
      const auto rows = dice.many(n, [&] { return row += 1 + dice.below(gap) + 600 * dice.chance(0.001); });
      for (const bool wide : {false, true}) {
        const int stride = gap == 3 && dice.chance(0.5) ? 5 : 1;
        const TestColumn column(row * stride + 1, wide, dice);
        for (int trial = 0; trial < 4; ++trial) {
          const TestRule test(column.values(), dice);
          std::vector<uint32_t> sides[2];
          for (const uint32_t number : rows) sides[test.right[column[number * stride]]].push_back(number);
          auto bits = dice.bits(n, 0.5);
          const size_t rights =
              run.test_rows(test.rule, {column.data(), stride}, rows.data(), n, bits.data());
          CHECK(rights == sides[1].size());
          std::vector<uint32_t> parted(n + 1, 7);
          run.split_rows(rows.data(), bits.data(), n, parted.data(), parted.data() + n - rights);
          sides[0].insert(sides[0].end(), sides[1].begin(), sides[1].end());
          sides[0].push_back(7);
          CHECK(parted == sides[0]);
        }
      }
    }
  });
}

enum class Build { kBushy, kLeftChain, kSomeWideColumns };

void check_routing(const Kernels& run, Dice& dice, int n, int leaves, Build build) {
  constexpr int kFirstRow = 37;
  std::vector<TestColumn> columns;
  for (int c = 0; c < 6; ++c)
    columns.emplace_back(kFirstRow + n, build == Build::kSomeWideColumns && c == 0, dice);
  std::vector<TestRule> rules;
  std::vector<Step> steps;
  std::vector<int> expected(n);
  for (int leaf = 1; leaf < leaves; ++leaf) {
    const TestColumn& column = columns[dice.below(6)];
    const TestRule& test = rules.emplace_back(column.values(), dice);
    // A chain whose right sides are split as well fills the kernel's stack.
    const int from = build == Build::kLeftChain ? (leaf % 2 ? 0 : leaf - 1) : dice.below(leaf);
    steps.push_back({test.rule, column.data(), from, leaf});
    for (int i = 0; i < n; ++i) {
      if (expected[i] == from && test.right[column[kFirstRow + i]]) expected[i] = leaf;
    }
  }
  const std::vector<PlannedStep> planned = plan_route(steps);
  if (leaves > 30 && build == Build::kBushy) CHECK(planned[0].branch == leaves - 1);
  TestColumn found(n, leaves > 256, dice);
  run.route(planned.data(), leaves - 1, kFirstRow, n, found.bytes.data(), found.wide);
  for (int i = 0; i < n; ++i) CHECK(found[i] == expected[i]);
}

TEST(route_finds_the_leaf_of_each_row) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    if (n > kRouteRows) return;
    for (const int leaves : {1, 2, 31, 256, 300}) {
      for (const Build build : {Build::kBushy, Build::kLeftChain, Build::kSomeWideColumns})
        check_routing(run, dice, n, leaves, build);
    }
  });
}

TEST(leaves_are_found_summed_and_scored) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    for (const bool wide : {false, true}) {
      const TestColumn leaves(n, wide, dice);
      const auto table =
          dice.many(leaves.values() / 8 + 1, [&] { return static_cast<uint8_t>(dice.word()); });
      const auto g = dice.many(n, [&] { return dice.below(9) - 4.f; }),
                 h = dice.many(n, [&] { return dice.below(9) / 2.f; });
      const auto values = dice.many(leaves.values(), [&] { return double{dice.normal()}; });
      std::vector<int32_t> found(n + 16), wanted;
      const int lanes = wide ? 4 : 8;
      std::vector<LeafLane> sums(leaves.values() * lanes);
      std::vector<double> score(n, 1);
      found.resize(run.find_leaves(leaves.bytes.data(), wide, table.data(), n, found.data()));
      run.sum_leaves(leaves.bytes.data(), wide, g.data(), h.data(), n, lanes, sums.data());
      run.add_scores(leaves.bytes.data(), wide, values.data(), n, score.data());
      for (int i = 0; i < n; ++i) {
        if (table[leaves[i] / 8] >> leaves[i] % 8 & 1) wanted.push_back(i);
        CHECK(score[i] == 1 + values[leaves[i]]);
        LeafLane& sum = sums[leaves[i] * lanes + i % lanes];
        sum.gradient -= g[i], sum.hessian -= h[i], sum.rows -= 1;
      }
      CHECK(found == wanted);
      for (const LeafLane& sum : sums) CHECK(sum.gradient == 0 && sum.hessian == 0 && sum.rows == 0);
    }
  });
}

}  // namespace
}  // namespace adagbdt
