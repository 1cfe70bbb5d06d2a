#include <numeric>

#include "growth/grower.h"
#include "kernel_cases.h"

namespace adagbdt {
namespace {

using Layout = PackedSample::Layout;

// Random bins in each stored form: a missing bin, categories, two-byte values, and two features in one
// column. Columns past the first thirty are sparse.
struct Problem {
  Problem(int rows, int columns) : table{rows, {}, {}, {}}, g(rows), h(rows) {
    Dice dice;
    for (int c = 0; c < columns; ++c) {
      const int bins = c == 3 ? 400 : c % 3 ? 200 : 9;
      add_feature({c, 0, bins, 0, c == 1 ? bins - 1 : -1, c == 6}, dice);
      if (c == 0) add_feature({c, bins, 20, 5, -1, false}, dice);
      const int values = table.features.back().origin + table.features.back().bins;
      table.columns.push_back({stored_.back().data(), values});
    }
    for (int row = 0; row < rows; ++row) {
      g[row] = dice.normal();
      for (const int feature : {0, 1, 2, 4, 7, columns})
        g[row] += std::sin(feature + 5.f * bins_[feature][row] / table.features[feature].bins);
      h[row] = 0.5f + dice.below(4);
    }
    features.resize(table.features.size());
    std::iota(features.begin(), features.end(), 0);
    settings.min_rows = 5;
  }

  // Draws about this share of the rows, and packs them.
  void draw(float share, uint64_t key, int threads) {
    Lottery lottery{key};
    if (share < 1) lottery = {key, false, 0, share / 4, 0, share};
    sample.draw(lottery, {g.data(), h.data(), table.rows}, [](std::vector<double>&) {}, threads);
    CHECK(packed.pack(table, sample, features, threads));
  }

  SearchContext context() const { return {table, packed, settings, features, 3}; }
  int bin(int feature, int row) const { return bins_[feature][row]; }

  BinTable table;
  std::vector<float> g, h;
  std::vector<int> features;
  TreeSettings settings;
  RowSample sample;
  PackedSample packed;

 private:
  // A feature with an origin joins the last column, in the rows that its first feature leaves free.
  void add_feature(const Feature& feature, Dice& dice) {
    table.features.push_back(feature);
    if (feature.origin == 0) stored_.emplace_back(table.rows, feature.bins > 256);
    TestColumn& column = stored_.back();
    std::vector<int>& bins = bins_.emplace_back(table.rows, feature.common_bin);
    for (int row = 0; row < table.rows; ++row) {
      if (column[row] == 0 && dice.chance(feature.column < 30 ? 0.7 : 0.2))
        bins[row] = dice.below(feature.bins);
      if (bins[row] != feature.common_bin) column.set(row, feature.origin + bins[row]);
    }
  }

  std::vector<TestColumn> stored_;
  std::vector<std::vector<int>> bins_;  // by feature and row
};

// Best-first growth that sums each leaf's rows afresh, straight from the bins.
class NaiveGrower {
 public:
  explicit NaiveGrower(const Problem& problem) : problem_(problem), context_(problem.context()) {}

  Shape grow() const {
    std::vector<Leaf> leaves{{{}, context_.root(), problem_.features}};
    const uint64_t* kept = problem_.sample.kept({0, 0, 0});
    for (int row = 0; row < problem_.table.rows; ++row) {
      std::vector<Row>& rows = leaves[0].rows;
      if (kept[row / 64] >> row % 64 & 1) rows.push_back({row, context_.sample.rows()[rows.size()]});
    }
    find_split(&leaves[0]);
    Shape shape;
    while (shape.leaves() < context_.settings.leaves) {
      const auto by_gain = [](const Leaf& a, const Leaf& b) { return a.best.split.gain < b.best.split.gain; };
      const int index = std::max_element(leaves.begin(), leaves.end(), by_gain) - leaves.begin();
      const Leaf parent = leaves[index];
      if (parent.best.split.gain <= 0) break;
      const auto [on_left, on_right] = search_of(parent).children(parent.best);
      Leaf sides[] = {{{}, on_left, parent.features}, {{}, on_right, parent.features}};
      for (const Row row : parent.rows) sides[!goes_left(parent.best.split, row)].rows.push_back(row);
      for (Leaf& side : sides) find_split(&side);
      shape.add(index, parent.best.split);
      leaves[index] = sides[0];
      leaves.push_back(sides[1]);
    }
    return shape;
  }

 private:
  struct Row {
    int in_table;
    uint32_t in_sample;
  };
  struct Leaf {
    std::vector<Row> rows;
    Constraints constraints;
    std::vector<int> features;
    Candidate best = {};
  };

  bool goes_left(const Split& split, Row row) const {
    const Feature& feature = problem_.table.features[split.feature];
    const int bin = problem_.bin(split.feature, row.in_table);
    if (feature.categorical) return std::count(split.categories.begin(), split.categories.end(), bin);
    return bin == feature.missing_bin ? split.default_left : bin <= split.threshold;
  }

  SplitSearch search_of(const Leaf& leaf) const {
    Pair total = 0;
    double weight = 0;
    for (const Row& row : leaf.rows)
      total += context_.sample.pairs()[row.in_sample], weight += context_.sample.weight_of(&row.in_sample, 1);
    return {context_, total, weight / kWeightUnit, static_cast<int>(leaf.rows.size()), leaf.constraints};
  }

  void find_split(Leaf* leaf) const {
    const SplitSearch search = search_of(*leaf);
    for (const int feature : std::exchange(leaf->features, {})) {
      std::vector<Pair> sums(problem_.table.features[feature].bins + 16);
      for (const Row row : leaf->rows) {
        const int bin = problem_.bin(feature, row.in_table);
        if (bin != problem_.table.features[feature].missing_bin)
          sums[bin] += context_.sample.pairs()[row.in_sample];
      }
      std::partial_sum(sums.begin(), sums.end(), sums.begin());
      if (search.possible() && search.offer(feature, sums.data(), &leaf->best))
        leaf->features.push_back(feature);
    }
  }

  const Problem& problem_;
  const SearchContext context_;
};

void check_same(const Shape& found, const Shape& expected) {
  CHECK(found.size() == expected.size());
  const auto fields = [](const Shape::Fork& fork) {
    const Split& split = fork.split;
    return std::tie(fork.leaf, split.feature, split.threshold, split.default_left, split.categories,
                    split.gain);
  };
  for (int i = 0; i < found.size(); ++i) CHECK(fields(found[i]) == fields(expected[i]));
}

TEST(the_panels_of_a_narrow_table_are_filled_once_small_samples_last) {
  Problem problem(20'000, 10);
  for (int tree = 1; tree <= 6; ++tree) {
    problem.draw(0.03, tree, 2);
    CHECK(problem.packed.layout() == (tree < 5 ? Layout::kPanelsAndColumns : Layout::kPanelsOnly));
    check_same(Grower().grow(problem.context(), 2), NaiveGrower(problem).grow());
  }
}

TEST(every_layout_grows_the_naive_tree) {
  for (const int columns : {10, 70}) {
    Problem problem(9000, columns);
    const std::vector<int> all = problem.features, fewer(all.begin() + 2, all.end());
    const Layout copied = columns == 10 ? Layout::kPanelsAndColumns : Layout::kPanelsOnly;
    // In this order, kept panels are used again, are picked from, are overwritten by a copy, and go stale.
    const std::tuple<float, std::vector<int>, Layout> trees[] = {
        {1, all, Layout::kInPlace},   {0.05, all, Layout::kPanelsOnly},
        {0.8, all, Layout::kInPlace}, {0.2, all, copied},
        {0.03, all, copied},          {0.7, all, Layout::kInPlace},
        {0.8, fewer, copied},         {1, fewer, Layout::kInPlace},
        {1, all, Layout::kInPlace}};
    Grower grower;
    int key = 0;
    for (const auto& [share, features, layout] : trees) {
      problem.features = features;
      problem.draw(share, ++key, 2);
      CHECK(problem.packed.layout() == layout);
      const std::vector<Panel>& panels = problem.packed.panels();
      CHECK(!panels[0].sparse && panels[panels.size() - 2].sparse == (columns == 70));
      const Shape expected = NaiveGrower(problem).grow();
      CHECK(expected.leaves() == problem.settings.leaves);
      check_same(grower.grow(problem.context(), 1 + key % 3), expected);
    }
  }
}

// One panel of each width, whose rows must be cut; and enough panels to share out whole among two threads.
template <typename Body>
void with_large_problems(const Body& body) {
  for (const auto& [rows, columns] : {std::pair{90'000, 10}, {4000, 170}}) {
    Problem problem(rows, columns);
    problem.settings.leaves = 40;
    problem.draw(0.55, 1, 2);
    body(problem, NaiveGrower(problem).grow());
  }
}

TEST(threads_share_nodes_and_grow_the_naive_tree) {
  with_large_problems([](const Problem& problem, const Shape& expected) {
    Grower grower;
    check_same(grower.grow(problem.context(), 1), expected);
    CHECK(grower.tally().joins == 0 && grower.tally().merges == 0 &&
          grower.tally().expansions < expected.size());
    // Who meets whom is up to the operating system, so trees are grown until each kind of sharing has been
    // seen.
    int joins = 0, merges = 0, in_vain = 0;
    for (int tree = 0; tree < 6 || !joins || !merges || !in_vain; ++tree) {
      CHECK(tree < 2000);
      check_same(grower.grow(problem.context(), 2 + tree % 3 * 3), expected);
      joins += grower.tally().joins, merges += grower.tally().merges;
      in_vain += grower.tally().expansions >= expected.size();
    }
  });
}

#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)  // they lose track of the stack
TEST(many_simulated_threads_grow_the_naive_tree) {
  with_large_problems([](const Problem& problem, const Shape& expected) {
    for (const int threads : {16, 64}) {
      Grower grower;
      simulation::active = true;
      const Shape shape = grower.grow(problem.context(), threads);
      simulation::active = false;
      check_same(shape, expected);
      CHECK(grower.tally().joins > 0 && grower.tally().merges > 0);
    }
  });
}
#endif

}  // namespace
}  // namespace adagbdt
