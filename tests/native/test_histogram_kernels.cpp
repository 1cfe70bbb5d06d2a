// Packing, and the histograms that read what it packed.
#include <memory>
#include <numeric>

#include "kernel_cases.h"

namespace adagbdt {
namespace {

TEST(the_kept_rows_are_listed) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    const auto kept = dice.bits(n, 0.6);
    std::vector<uint32_t> expected;
    for (int row = 0; row < n; ++row) {
      if (bit(kept, row)) expected.push_back(8192 + row);
    }
    std::vector<uint32_t> rows(expected.size());
    run.list_rows(kept.data(), n, 8192, rows.data());
    CHECK(rows == expected);
  });
}

TEST(quantise_rounds_each_row_to_a_neighbour_without_bias) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    const auto block = std::make_unique<DrawnBlock>();
    block->size = n;
    for (int i = 0; i < n; ++i) {
      block->offset[i] = i;
      block->weight[i] = dice.below(4);
      const int kept = block->weight[i] > 0;
      block->gradient[i] = kept * (dice.below(41) - 20 + 0.25f) / 8;
      block->hessian[i] = kept * dice.below(20) / 2.f;
    }
    std::vector<Pair> pairs(n);
    std::vector<uint32_t> weights(n);
    const QuantisedTotals totals = run.quantise(*block, 8, 2, n, 0, pairs.data(), weights.data());
    std::vector<Pair> unweighed(n);
    CHECK(run.quantise(*block, 8, 2, n, 0, unweighed.data(), nullptr).sum == totals.sum &&
          unweighed == pairs);
    double error = 0, variance = 0, coarse = 0;
    for (int i = 0; i < n; ++i) {
      const double g = block->gradient[i] * 8, h = block->hessian[i] * 2;
      CHECK(std::abs(gradient_of(pairs[i]) - g) < 1 && hessian_of(pairs[i]) == h);
      CHECK(weights[i] == block->weight[i] * kWeightUnit);
      if (block->weight[i] == 0) continue;
      error += gradient_of(pairs[i]) - g;
      variance += h * h * (1 - 1 / block->weight[i]);
      coarse += std::abs(g) < 4 || (h > 0 && h < 4);
    }
    CHECK(std::abs(error) < 2 * std::sqrt(n));
    CHECK(totals.sum == std::accumulate(pairs.begin(), pairs.end(), Pair{0}));
    CHECK(totals.weight == std::accumulate(weights.begin(), weights.end(), int64_t{0}));
    CHECK(totals.coarse == coarse && near(totals.hessian_variance, variance, 1e-4));
  });
}

TEST(compress_writes_the_kept_rows_and_nothing_more) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    for (const double share : {0.0, 0.02, 0.5, 1.0, 0.6}) {
      const bool wide = share == 0.6;
      const TestColumn columns[] = {{n, wide, dice}, {n, wide, dice}, {n, wide, dice}};
      const auto kept = dice.bits(n, share);
      const auto block = std::make_unique<DrawnBlock>();
      for (int i = 0; i < n; ++i) {
        if (bit(kept, i)) block->offset[block->size++] = i;
      }
      const std::vector<TestColumn> copies(3, {block->size + 64, wide});
      const ColumnData from[] = {columns[0].data(), columns[1].data(), columns[2].data()},
                       to[] = {copies[0].data(), copies[1].data(), copies[2].data()};
      run.compress(from, 3, kept.data(), n, *block, to);
      for (const int c : {0, 1, 2}) {
        for (int i = 0; i < block->size + 64; ++i)
          CHECK(copies[c][i] == (i < block->size ? columns[c][block->offset[i]] : 0));
      }
    }
  });
}

void check_panel(const Kernels& run, Dice& dice, int n, int count, bool wide, bool sparse) {
  constexpr int kFirstRow = 5;
  std::vector<TestColumn> columns;
  std::vector<ColumnData> data;
  for (int c = 0; c < count; ++c) {
    data.push_back(columns.emplace_back(n, wide, dice).data());
    for (int i = 0; i < n; ++i) {
      if (sparse && i > 100 && dice.chance(0.7)) columns[c].set(i, 0);
    }
  }
  std::vector<uint64_t> words((kFirstRow + n) * words_per_row(count, wide) + 3 * sparse);
  const PanelData panel{words.data(), count, wide, wide ? columns[0].values() + 8 : kNarrowStride, sparse};
  run.fill_panel(panel, data.data(), kFirstRow, n);

  const auto pairs = dice.many(kFirstRow + n, [&] { return dice.word(); });
  std::vector<Pair> found(count * panel.stride, 1), expected = found;
  std::vector<uint32_t> rows;
  for (int i = 0; i < n; ++i) {
    if (dice.chance(0.2)) continue;
    rows.push_back(kFirstRow + i);
    for (int c = 0; c < count; ++c) expected[c * panel.stride + columns[c][i]] += pairs[kFirstRow + i];
  }
  run.accumulate(panel, pairs.data(), rows.data(), rows.size(), found.data());
  for (int c = 0; sparse && c < count; ++c) found[c * panel.stride] = expected[c * panel.stride];
  CHECK(found == expected);

  const auto block = std::make_unique<DrawnBlock>();
  const int row_words = words_per_row(count, wide);
  std::vector<uint64_t> wanted(row_words);
  for (const uint32_t row : rows) {
    block->offset[block->size++] = row - kFirstRow;
    wanted.insert(wanted.end(), &words[row * row_words], &words[row * row_words] + row_words);
  }
  std::vector<uint64_t> picked(wanted.size());
  run.pick_rows(panel, kFirstRow, *block, {picked.data(), count, wide, panel.stride}, 1);
  CHECK(picked == wanted);
}

TEST(a_filled_panel_gives_its_histograms_and_its_rows) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    if (n > 700) return;
    for (int count = 1; count <= kNarrowPanelColumns; ++count) {
      for (const bool sparse : {false, true}) check_panel(run, dice, n, count, false, sparse);
    }
    for (int count = 1; count <= kWidePanelColumns; ++count) check_panel(run, dice, n, count, true, false);
  });
}

TEST(histograms_cumulate_add_and_subtract) {
  on_every_set<Kernels>([](const Kernels& run, Dice& dice, int n) {
    const auto bins = dice.many(n, [&] { return dice.word(); });
    std::vector<Pair> found(n), expected(n);
    std::inclusive_scan(bins.begin(), bins.end(), expected.begin(), std::plus(), Pair{9});
    CHECK(run.cumulate(bins.data(), n, 9, found.data()) == expected.back() && found == expected);
    run.add(found.data(), bins.data(), n);
    for (int i = 0; i < n; ++i) CHECK(found[i] == expected[i] + bins[i]);
    run.subtract(found.data(), bins.data(), n);
    CHECK(found == expected);
  });
}

}  // namespace
}  // namespace adagbdt
