// Routing on classes of categories.
#include "growth/category_classes.h"
#include "small_table.h"

namespace adagbdt {
namespace {

TEST(classes_send_each_row_where_its_category_goes) {
  Dice dice;
  constexpr int kRows = 5000;
  const SmallTable table(kRows, {categorical(3000), categorical(700), numeric(300)}, dice);
  // Large sets overlap so much that a column needs several groupings.
  for (const auto& [leaves, most_left, least_groupings] :
       {std::tuple{3, 32, 0}, {30, 32, 2}, {300, 2000, 10}}) {
    Shape shape;
    std::vector<int> expected(kRows);
    std::vector<OwnedRule> rules;
    std::vector<Step> steps;
    for (int leaf = 1; leaf < leaves; ++leaf) {
      Split split{dice.below(3), dice.below(299), true, {}};
      const Feature& feature = table.data.features[split.feature];
      std::vector<bool> left(feature.bins);
      const double share = (1.0 + dice.below(most_left)) / feature.bins;
      for (int bin = 0; bin < feature.bins; ++bin) {
        left[bin] = feature.categorical ? bin > 0 && dice.chance(share) : bin <= split.threshold;
        if (feature.categorical && left[bin]) split.categories.push_back(bin);
      }
      const int from = dice.chance(0.7) ? leaf - 1 : dice.below(leaf);
      for (int row = 0; row < kRows; ++row) {
        if (expected[row] == from && !left[table.bins[split.feature][row]]) expected[row] = leaf;
      }
      steps.push_back(
          {rules.emplace_back(table.data, split).get(), table.data.columns[split.feature], from, leaf});
      shape.add(from, split);
    }
    const int groupings = CategoryClasses(table.data, &steps).groupings().size();
    CHECK(groupings >= least_groupings && (groupings > 0) == (least_groupings > 0));
    RowLeaves found;
    found.route(table.data, shape, {}, 2);
    found.with_numbers([&](auto* numbers) { CHECK(std::equal(expected.begin(), expected.end(), numbers)); });
  }
}

}  // namespace
}  // namespace adagbdt
