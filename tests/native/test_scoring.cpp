// Percentiles, look-ups and orders against sorting.
#include <random>

#include "check.h"
#include "kernels/ranking.h"
#include "scoring/percentiles.h"
#include "scoring/score_table.h"

using namespace adagbdt;

namespace {

// Spread, tied, all equal, or crowded at many scales.
std::vector<double> draw_scores(int kind, int size, std::mt19937& random) {
  std::normal_distribution<double> normal;
  std::vector<double> scores(size);
  for (double& score : scores) {
    const double x = normal(random);
    score = kind == 0 ? x : kind == 1 ? std::round(2 * x) : kind == 2 ? 3 : x * std::exp(15 * normal(random));
  }
  return scores;
}

std::vector<float> draw_weights(int size, std::mt19937& random) {
  std::vector<float> weights(size);
  for (float& weight : weights) weight = random() % 5 * 0.5f;
  return weights;
}

// Residuals with their weights, in the order of their rows.
double sorted_percentile(std::vector<std::pair<double, double>> rows, double alpha, bool weighted) {
  std::stable_sort(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.first < b.first; });
  const size_t last = rows.size() - 1;
  if (!weighted) {
    const double place = alpha * last;
    const size_t lower = place, upper = std::min(lower + 1, last);
    return rows[lower].first + (place - lower) * (rows[upper].first - rows[lower].first);
  }
  double left = 0;
  for (const auto& row : rows) left += alpha * row.second;
  size_t at = 0;
  while (at < last && rows[at].second <= left) left -= rows[at++].second;
  if (at == 0 || at == last) return rows[at].first;
  const double share = rows[at].second < 1 ? 0 : left / rows[at].second;
  return rows[at - 1].first + share * (rows[at].first - rows[at - 1].first);
}

}  // namespace

TEST(percentiles_equal_those_of_sorted_leaves) {
  std::mt19937 random(1);
  Percentiles percentiles;
  for (int trial = 0; trial < 48; ++trial) {
    const int rows = trial % 3 ? 1 + random() % 20000 : 1 + random() % 40, leaves = trial % 5 ? 7 : 300;
    const double alpha = (1 + random() % 15) / 16.0;
    const bool weighted = trial & 4, bagged = trial & 8;
    const std::vector<double> score = draw_scores(trial % 4, rows, random);
    const std::vector<float> label(rows, 1), weight = draw_weights(rows, random);
    std::vector<uint64_t> bag(rows / 64 + 1);
    for (uint64_t& word : bag) word = bagged ? uint64_t{random()} << 32 | random() : ~uint64_t{0};
    std::vector<uint16_t> leaf_of(rows);
    std::vector<std::vector<std::pair<double, double>>> members(leaves);
    for (int row = 0; row < rows; ++row) {
      leaf_of[row] = random() % (1 + random() % leaves);
      if (bag[row / 64] >> row % 64 & 1) members[leaf_of[row]].emplace_back(1 - score[row], weight[row]);
    }
    const Targets targets{label.data(), weighted ? weight.data() : nullptr, rows};
    const auto found = percentiles.find(alpha, {targets, score.data(), bagged ? bag.data() : nullptr},
                                        leaf_of.data(), leaves, 1 + trial % 2);
    for (int leaf = 0; leaf < leaves; ++leaf) {
      CHECK(found[leaf].has_value() != members[leaf].empty());
      CHECK(!found[leaf] || near(*found[leaf], sorted_percentile(members[leaf], alpha, weighted), 1e-9));
    }
  }
}

TEST(a_score_table_weighs_what_lies_below) {
  std::mt19937 random(2);
  ScoreTable table;
  for (int trial = 0; trial < 32; ++trial) {
    const int size = 1 + random() % (trial & 8 ? 12 : 1500);
    const std::vector<double> values = draw_scores(trial % 4, size, random);
    const std::vector<float> weights = draw_weights(size, random);
    CHECK(table.build({values.data(), trial & 4 ? weights.data() : nullptr, size}));
    std::vector<double> asked = draw_scores(trial % 4, 100, random), below(102);
    asked.insert(asked.end(), {-1e300, 1e300});
    std::copy_n(values.begin(), std::min(size, 50), asked.begin());
    table.look_up(asked.data(), 102, 0.5, below.data());
    for (int i = 0; i < 102; ++i) {
      double expected = 0;
      for (int j = 0; j < size; ++j)
        expected += (trial & 4 ? weights[j] : 1) * ((values[j] < asked[i]) + 0.5 * (values[j] == asked[i]));
      CHECK(below[i] == expected);
    }
  }
}

TEST(a_score_table_declines_values_that_it_cannot_scale) {
  for (const double gap : {1e-320, 1.7e308}) {
    const double values[] = {-gap, gap};
    CHECK(!ScoreTable().build({values, nullptr, 2}));
  }
}

TEST(every_kernel_set_orders_a_query_as_a_stable_sort) {
  std::mt19937 random(3);
  for (int set = 0; set <= static_cast<int>(widest_kernel_set()); ++set) {
    for (const int size : {1, 2, 3, 7, 8, 9, 16, 17, 100, kMostCountedRows}) {
      const std::vector<double> score = draw_scores(size % 2, size, random);
      std::vector<int> rows(size), expected(size);
      table_for<RankingKernels>(static_cast<KernelSet>(set)).order(score.data(), size, rows.data());
      std::iota(expected.begin(), expected.end(), 0);
      std::stable_sort(expected.begin(), expected.end(), [&](int a, int b) { return score[a] > score[b]; });
      CHECK(rows == expected);
    }
  }
}
