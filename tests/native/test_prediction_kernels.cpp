// Masks of rows, and the routes of trees over them.
#include <algorithm>

#include "kernel_cases.h"
#include "kernels/prediction.h"

namespace adagbdt {
namespace {

bool has(const RowMask& mask, int row) { return mask.bytes[row % 64] >> row / 64 & 1; }

std::vector<uint8_t> random_bytes(int n, Dice& dice) {
  return dice.many(n,
                   [&] { return static_cast<uint8_t>(dice.chance(0.1) ? kPageMissing : dice.below(256)); });
}

TEST(a_mask_has_the_rows_above_its_byte) {
  on_every_set<PredictionKernels>([](const PredictionKernels& run, Dice& dice, int n) {
    const int count = std::min(n, kPageTop), each = 1 + dice.below(2);
    const auto page = random_bytes(kMaskRows, dice);
    std::vector<RowMask> masks(count * each);
    run.mark_above(page.data(), count, each == 2, masks.data());
    for (int i = 0; i < count * each; ++i) {
      for (int row = 0; row < kMaskRows; ++row)
        CHECK(has(masks[i], row) == (page[row] > i / each && !(i % each && page[row] == kPageMissing)));
    }
  });
}

TEST(sets_clear_the_rows_that_they_list) {
  on_every_set<PredictionKernels>([](const PredictionKernels& run, Dice& dice, int) {
    const auto page = random_bytes(kMaskRows, dice), set = random_bytes(32, dice);
    RowMask before;
    for (uint8_t& byte : before.bytes) byte = dice.below(256);
    RowMask after = before;
    run.clear_listed(page.data(), set.data(), &after);
    for (int row = 0; row < kMaskRows; ++row)
      CHECK(has(after, row) == (has(before, row) && !in_table(set.data(), page[row])));
  });
}

// Its leaves are numbered from left to right, so that they are their own ranks.
struct TestTree {
  TestTree(int leaves, Dice& dice) : masks(40) {
    for (RowMask& mask : masks) {
      for (uint8_t& byte : mask.bytes) byte = dice.below(256);
    }
    root = add(0, leaves, dice);
  }

  int add(uint16_t first, uint16_t end, Dice& dice) {
    if (end - first == 1) return ~first;
    const int split = steps.size();
    const uint16_t border = first + 1 + dice.below(end - first - 1);
    rights.push_back(dice.below(masks.size())), left.push_back(0), right.push_back(0);
    steps.push_back({static_cast<uint32_t>(rights.back()), first, border, end});
    const int below[] = {add(first, border, dice), add(border, end, dice)};
    left[split] = below[0], right[split] = below[1];
    return split;
  }

  int leaf_of(int row, int node) const {
    while (node >= 0) node = (has(masks[rights[node]], row) ? right : left)[node];
    return ~node;
  }

  std::vector<RowMask> masks;
  std::vector<BorderStep> steps;
  std::vector<int> left, right, rights;
  int root;
};

TEST(steps_rank_each_row_as_its_own_walk_does) {
  on_every_set<PredictionKernels>([](const PredictionKernels& run, Dice& dice, int n) {
    for (const int leaves : {n, n + 1}) {
      const TestTree tree(leaves, dice);
      std::vector<RowMask> scratch(leaves + kBorderOverrun, tree.masks[0]);
      uint16_t ranks[kMaskRows];
      run.rank_exits(tree.steps.data(), leaves - 1, tree.masks.data(), scratch.data(), ranks);
      for (int row = 0; row < kMaskRows; ++row) CHECK(ranks[row] == tree.leaf_of(row, tree.root));
    }
  });
}

TEST(rows_walk_from_any_exit_to_their_leaves) {
  on_every_set<PredictionKernels>([](const PredictionKernels& run, Dice& dice, int n) {
    const TestTree tree(n + 1, dice);
    const auto exits = dice.many(300, [&] { return dice.chance(0.3) ? ~dice.below(n + 1) : dice.below(n); });
    const int rows = std::min(n, kMaskRows);
    const auto ranks = dice.many(rows, [&] { return static_cast<uint16_t>(dice.below(exits.size())); });
    auto leaves = ranks;
    run.walk({tree.left.data(), tree.right.data(), tree.rights.data()}, exits.data(), tree.masks.data(), rows,
             leaves.data());
    for (int row = 0; row < rows; ++row) CHECK(leaves[row] == tree.leaf_of(row, exits[ranks[row]]));
  });
}

}  // namespace
}  // namespace adagbdt
