// Taking a few of many categories off a node.
#include "growth/grower.h"
#include "small_table.h"

namespace adagbdt {
namespace {

struct ManyCategories {
  // Draws about this share of the rows, which keep their numbers.
  explicit ManyCategories(float share)
      : table(30'001, {categorical(1500), numeric(10), categorical(900)}, dice) {
    for (int row = 0; row < table.data.rows; ++row)
      table.g[row] = std::sin(table.bins[0][row]) + std::sin(table.bins[2][row]) + table.bins[1][row] / 15.f;
    settings.categories.most_left = 8, settings.categories.smoothing = 1;
    sample.draw(share < 1 ? Lottery{1, false, 0, 0, 0, share} : Lottery{}, table.gradients(), kAlone, 1);
    CHECK(packed.pack(table.data, sample, table.all, 1) && packed.layout() == PackedSample::Layout::kInPlace);
  }
  SearchContext context() const { return {table.data, packed, settings, table.all, 0}; }

  Dice dice;
  SmallTable table;
  TreeSettings settings;
  RowSample sample;
  PackedSample packed;
};

TEST(a_chain_of_peels_and_partitions_gives_each_side_its_rows) {
  for (const float share : {1.f, 0.7f}) {
    const ManyCategories test(share);
    const SearchContext context = test.context();
    Partition partition;
    partition.reset(context, 1);
    Crew crew(1);
    std::deque<std::array<Node, 2>> nodes;
    Node root = partition.root(), *node = &root;
    std::vector<uint32_t> rest(root.rows, root.rows + root.size);
    // The commonest bin has no list, and a threshold is not peeled.
    const std::pair<Split, bool> chain[] = {
        {{0, 0, false, {7, 1499, 64}}, true}, {{2, 0, false, {1, 899}}, true},
        {{0, 0, false, {7, 8}}, true},        {{1, 2, false, {}}, false},
        {{2, 0, false, {5, 6}}, true},        {{0, 0, false, {0, 9}}, false}};
    for (const auto& [split, peeled] : chain) {
      const auto left_end = std::stable_partition(rest.begin(), rest.end(), [&split = split, &test](int row) {
        const int bin = test.table.bins[split.feature][row];
        return split.categories.empty()
                   ? bin <= split.threshold
                   : std::count(split.categories.begin(), split.categories.end(), bin) > 0;
      });
      node->best.split = split;
      node->children = nodes.emplace_back().data();
      partition.divide(*node, Team(&crew, 0, 0));
      const auto& [left, right] = nodes.back();
      CHECK(left.size > 0 && std::equal(rest.begin(), left_end, left.rows, left.rows + left.size));
      rest.erase(rest.begin(), left_end);
      CHECK(right.members.empty() != peeled && right.size == static_cast<int>(rest.size()));
      CHECK(right.weight == test.packed.weight_of(rest.data(), rest.size()));
      if (!peeled) CHECK(std::equal(rest.begin(), rest.end(), right.rows));
      node = node->children + 1;
    }
  }
}

TEST(threads_peel_the_same_tree) {
  const ManyCategories test(1);
  const Shape alone = Grower().grow(test.context(), 1), shared = Grower().grow(test.context(), 4);
  CHECK(alone.leaves() == 31 && shared.leaves() == 31);
  int sets = 0;
  for (int i = 0; i < alone.size(); ++i) {
    CHECK(alone[i].split.categories == shared[i].split.categories &&
          alone[i].split.gain == shared[i].split.gain);
    sets += !alone[i].split.categories.empty();
  }
  CHECK(sets > 15);
}

}  // namespace
}  // namespace adagbdt
