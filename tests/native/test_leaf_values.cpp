#include <functional>

#include "engine/leaf_values.h"
#include "small_table.h"

namespace adagbdt {
namespace {

// Each split is on a feature of its own, which so names it.
struct RandomTree {
  explicit RandomTree(Dice& dice) {
    for (int i = 0, splits = 1 + dice.below(25); i < splits; ++i)
      shape.add(dice.below(i + 1), {i, 0, true, {}});
    sums = node_sums(shape, dice.many(shape.leaves(), [&] {
      const int rows = 1 + dice.below(60);
      return LeafSums{5.0 * dice.normal(), rows * (0.1 + dice.below(3)), rows};
    }));
  }
  Shape shape;
  PerNode<LeafSums> sums{shape};
};

std::string text_of(const Shape& shape, int node) {
  if (node < 0) return ".";
  return "(" + std::to_string(shape[node].split.feature) + text_of(shape, shape[node].left) +
         text_of(shape, shape[node].right) + ")";
}

TEST(pruning_is_the_naive_recursion) {
  Dice dice;
  int changed = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const auto [shape, sums] = RandomTree(dice);
    TreeSettings settings;
    settings.min_rows = dice.below(25), settings.min_hessian = dice.below(10),
    settings.min_gain = dice.below(2);
    const auto gains = dice.many(shape.size(), [&] { return 1.0 * dice.below(12); });
    const std::function<std::string(int)> naive = [&](int node) -> std::string {
      if (node < 0 || gains[node] < settings.min_gain) return ".";
      const auto stands = [&](int side) {
        const double rows = sums[node].rows * sums[side].hessian / sums[node].hessian;
        const double least = settings.min_rows,
                     leeway = std::min(least, std::abs(rows - sums[side].rows)) / 5;
        return rows + leeway >= least - 0.5 && sums[side].hessian >= settings.min_hessian;
      };
      const int left = shape[node].left, right = shape[node].right;
      if (stands(left) && stands(right)) return "(" + std::to_string(node) + naive(left) + naive(right) + ")";
      return naive(stands(left) || (!stands(right) && sums[left].rows > sums[right].rows) ? left : right);
    };
    const std::optional<Pruned> pruned = prune(shape, sums, gains, settings);
    const Shape& result = pruned ? pruned->shape : shape;
    CHECK(text_of(result, result.root()) == naive(0));
    if (!pruned) continue;
    ++changed;
    for (int leaf = 0; leaf < result.leaves(); ++leaf)
      CHECK(std::count(pruned->survivors.begin(), pruned->survivors.end(), leaf) == 1);
  }
  CHECK(100 < changed && changed < 290);
}

TEST(a_few_rows_with_much_of_the_hessian_meet_the_minimum) {
  Shape shape;
  shape.add(0, {0, 0, true, {}});
  TreeSettings settings;
  settings.min_rows = 500;
  CHECK(!prune(shape, node_sums(shape, {{1, 10, 40}, {-1, 10, 5000}}), {1}, settings));
  CHECK(prune(shape, node_sums(shape, {{1, 0.1, 2500}, {-1, 10, 2500}}), {1}, settings));
  // A true count has no leeway, and an estimated one a little.
  CHECK(prune(shape, node_sums(shape, {{1, 499, 499}, {-1, 4501, 4501}}), {1}, settings));
  CHECK(prune(shape, node_sums(shape, {{1, 480, 470}, {-1, 4520, 4530}}), {1}, settings));
  CHECK(!prune(shape, node_sums(shape, {{1, 450, 100}, {-1, 4550, 4900}}), {1}, settings));
}

TEST(values_are_monotone_whatever_the_sums) {
  Dice dice;
  for (int trial = 0; trial < 200; ++trial) {
    const auto [shape, sums] = RandomTree(dice);
    TreeSettings settings;
    settings.monotone = dice.many(shape.size(), [&] { return dice.below(3) - 1; });
    settings.smoothing = 20 * dice.below(2);
    const Valuation found = evaluate(shape, sums, settings, std::vector(shape.size(), numeric(2)));
    const std::function<double(int, int)> top = [&](int node, int sign) {
      return node < 0 ? sign * found.nodes[node].value
                      : std::max(top(shape[node].left, sign), top(shape[node].right, sign));
    };
    for (int i = 0; i < shape.size(); ++i) {
      const int sign = settings.monotone[i];
      CHECK(top(shape[i].left, sign) <= -top(shape[i].right, -sign));
    }
  }
}

}  // namespace
}  // namespace adagbdt
