// Whole trees, without a booster.
#include "engine/engine.h"
#include "small_table.h"

namespace adagbdt {
namespace {

struct Training {
  explicit Training(int rows) : table(rows, {numeric(50), numeric(200), numeric(2)}, dice) {
    for (int row = 0; row < rows; ++row)
      table.g[row] = dice.normal() + (table.bins[0][row] > 20 ? 0.2f : -0.2f);
    settings.tree.leaves = 8;
    settings.features = table.data.features;
    settings.columns = table.all;
    settings.total_columns = 3;
    settings.log_candidates = log_candidates_of(settings.tree, settings.features);
  }

  ValuedTree next(int threads = 1) {
    const double rows = table.data.rows;
    return engine.next_tree(
        {table, settings, options, table.gradients(), nullptr, trees++, 1, 0.5, rows, rows, kAlone, threads});
  }
  int64_t rows_used() { return engine.history().latest()->rows; }

  Dice dice;
  SmallTable table;
  Settings settings;
  Options options{
      SizeRule::kGain, RowSampling::kGradient, FeatureSampling::kUniform, 0, 0.05, 0.95, 0.5, 0.5};
  Engine engine;
  int trees = 0;
};

TEST(a_sampled_tree_is_valued_by_all_rows_on_any_number_of_threads) {
  Training training(40'000), twin(40'000);
  const ValuedTree tree = training.next();
  CHECK(training.rows_used() < 20'000 && tree.shape.leaves() == 8);
  std::vector<LeafSums> naive(8);
  for (int row = 0; row < 40'000; ++row) {
    int node = 0;
    while (node >= 0) {
      const auto& [split, leaf, left, right] = tree.shape[node];
      node = training.table.bins[split.feature][row] <= split.threshold ? left : right;
    }
    naive[~node] += {training.table.g[row], 1, 1};
  }
  for (int leaf = 0; leaf < 8; ++leaf) {
    CHECK(tree.sums.leaves[leaf].rows == naive[leaf].rows);
    CHECK(near(tree.values.leaves[leaf], -naive[leaf].gradient / naive[leaf].hessian, 1e-9));
  }
  CHECK(twin.next(3).values.leaves == tree.values.leaves);
}

TEST(the_first_tree_is_sized_by_a_pilot_and_later_ones_by_the_gain_before) {
  Training training(40'000);
  training.next();
  const int64_t first = training.rows_used();
  CHECK(first > 2 * training.engine.history().latest()->bound);
  for (float& g : training.table.g) g = training.dice.normal();
  training.next();
  CHECK(near(training.rows_used(), first, 0.3));
  training.next();
  CHECK(training.rows_used() > 1.5 * first);
}

TEST(a_sample_without_a_split_is_followed_by_all_rows) {
  Training training(40'000);
  training.options.size_rule = SizeRule::kFixed, training.options.row_sampling = RowSampling::kUniform;
  training.options.fraction = 1.0 / 40'000;
  CHECK(training.next().shape.leaves() == 8 && training.rows_used() == 40'000);
}

}  // namespace
}  // namespace adagbdt
