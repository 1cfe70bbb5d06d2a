#include <algorithm>

#include "growth/split_search.h"
#include "small_table.h"

namespace adagbdt {
namespace {

// One node with every row of a table of one feature, under random penalties and bounds.
struct Case {
  Case(Feature feature, Dice& dice) : table(3000, {feature}, dice), bins(feature.bins) {
    const float shift = dice.normal(), wave = 1 + dice.below(9);
    for (int row = 0; row < table.data.rows; ++row) {
      const int bin = table.bins[0][row];
      table.g[row] = shift + std::sin(wave * bin / feature.bins) + dice.normal();
      table.h[row] = 0.5f + dice.below(3);
    }
    const auto sometimes = [&](double most) {
      return dice.chance(0.4) ? most * (1 + dice.below(10)) / 10 : 0;
    };
    settings.l1 = sometimes(50), settings.l2 = sometimes(300), settings.min_gain = sometimes(20);
    settings.max_step = sometimes(1), settings.smoothing = sometimes(500);
    settings.min_rows = sometimes(1200), settings.min_hessian = sometimes(1200);
    settings.monotone = {feature.categorical ? 0 : dice.below(3) - 1};
    node.position.value = -shift / 2;
    if (dice.chance(0.3))
      node.position.low = -shift / 1.5 - 0.2, node.position.high = node.position.low + 0.5;
    sample.draw({}, table.gradients(), kAlone, 1);
    CHECK(packed.pack(table.data, sample, table.all, 1));
    for (int row = 0; row < table.data.rows; ++row) bins[table.bins[0][row]] += packed.pairs()[row];
  }

  Candidate search() const {
    std::vector<Pair> running = bins;
    if (const int missing = table.data.features[0].missing_bin; missing >= 0) running[missing] = 0;
    running.resize(bins.size() + 16);
    std::partial_sum(running.begin(), running.end(), running.begin());
    const SplitSearch search(context, packed.total(), table.data.rows, table.data.rows, node);
    Candidate best;
    if (search.possible()) CHECK(search.offer(0, running.data(), &best) == (best.split.gain > 0));
    return best;
  }

  // The textbook gain beyond the least allowed, or 0 if the split breaks a rule.
  double naive_gain(Pair left_pair, double l2) const {
    const Sums all = context.sums_of(packed.total());
    const auto rows = [&](Sums sums) { return table.data.rows * sums.hessian / all.hessian; };
    const auto shrunk = [&](Sums s) {
      return std::copysign(std::max(0.0, std::abs(s.gradient) - settings.l1), s.gradient);
    };
    const auto value = [&](Sums sums, double penalty) {
      double step = -shrunk(sums) / (sums.hessian + penalty);
      if (settings.max_step > 0) step = std::clamp(step, -settings.max_step, settings.max_step);
      return (step * rows(sums) + node.position.value * settings.smoothing) /
             (rows(sums) + settings.smoothing);
    };
    const auto loss = [&](Sums sums, double v, double penalty) {
      return 2 * shrunk(sums) * v + (sums.hessian + penalty) * v * v;
    };
    const bool as_it_stands = table.data.features[0].categorical && settings.smoothing > 0;
    double gain = loss(all, as_it_stands ? node.position.value : value(all, settings.l2), settings.l2),
           rise = 0;
    for (const Pair side : {left_pair, packed.total() - left_pair}) {
      const Sums sums = context.sums_of(side);
      if (sums.hessian <= 0 || sums.hessian < settings.min_hessian || rows(sums) < settings.min_rows - 0.5)
        return 0;
      const double v = std::clamp(value(sums, l2), node.position.low, node.position.high);
      gain -= loss(sums, v, l2);
      rise = v - rise;
    }
    return rise * settings.monotone[0] < 0 ? 0 : std::max(0.0, gain - settings.min_gain);
  }

  SmallTable table;
  TreeSettings settings;
  Constraints node;
  RowSample sample;
  PackedSample packed;
  std::vector<Pair> bins;
  const SearchContext context{table.data, packed, settings, table.all, 0};
};

TEST(the_best_threshold_is_the_naive_one) {
  Dice dice;
  int splits = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const int bins = 2 + dice.below(trial % 3 ? 40 : 600), missing = dice.chance(0.5) ? bins - 1 : -1;
    const Case test(numeric(bins, missing), dice);
    double best = 0;
    Pair left = 0;
    for (int bin = 0; bin < bins - 1; ++bin) {
      left += test.bins[bin];
      best = std::max(best, test.naive_gain(left, test.settings.l2));
      if (missing >= 0) best = std::max(best, test.naive_gain(left + test.bins[missing], test.settings.l2));
    }
    const Candidate found = test.search();
    CHECK(near(found.split.gain, best, 1e-3));
    if (found.split.gain > 0) CHECK(near(test.naive_gain(found.left, test.settings.l2), best, 1e-3));
    splits += best > 0;
  }
  CHECK(100 < splits && splits < 290);
}

TEST(the_best_set_of_categories_is_the_naive_one) {
  Dice dice;
  int splits = 0;
  for (int trial = 0; trial < 120; ++trial) {
    const int bins = 2 + dice.below(trial % 3 == 0 ? 3 : trial % 3 == 1 ? 60 : 500);
    Case test(categorical(bins), dice);
    CategorySettings& rules = test.settings.categories;
    rules.least_group_rows = 0, rules.smoothing = 0, rules.most_left = 1 + dice.below(300);
    std::vector<Pair> sorted(test.bins.begin() + 1, test.bins.end());
    const auto ratio = [](Pair sums) { return 1.0 * gradient_of(sums) / std::max(1, hessian_of(sums)); };
    std::sort(sorted.begin(), sorted.end(), [&](Pair a, Pair b) { return ratio(a) < ratio(b); });
    const bool one_hot = bins <= rules.most_for_one_hot;
    const double l2 = test.settings.l2 + (one_hot ? 0 : rules.l2);
    double best = 0;
    for (int end = 0; end < 2; ++end, std::reverse(sorted.begin(), sorted.end())) {
      Pair left = 0;
      for (int i = 0; i < (one_hot ? bins - 1 : std::min(rules.most_left, bins / 2)); ++i)
        best = std::max(best, test.naive_gain(one_hot ? sorted[i] : left += sorted[i], l2));
    }
    const Candidate found = test.search();
    CHECK(near(found.split.gain, best, 1e-3));
    Pair listed = 0;
    for (const uint32_t bin : found.split.categories) listed += test.bins[bin];
    CHECK(listed == found.left);
    splits += best > 0;
  }
  CHECK(splits > 30);
}

TEST(a_score_near_the_minimum_counts_by_its_chance) {
  on_every_set<SearchKernels>([](const SearchKernels& run, Dice&, int n) {
    // Only the threshold at n - 1 has rows on both sides: 100 against 900.
    std::vector<Pair> running(n + 16);
    running[n - 1] = Pair{300} << 32 | 100;
    const auto scan = [&](int least, int safe) {
      return run.scan({1000, least, safe, 0, 0}, nullptr, running.data(), n, 0, false, 0);
    };
    CHECK(scan(100, 100).bin == n - 1 && near(scan(100, 100).score, 1000 * (900 + 100), 1e-5));
    CHECK(near(scan(76, 175).score, scan(50, 100).score / 4, 1e-5));
    CHECK(scan(101, 200).score == 0);
  });
}

TEST(keys_are_sorted_stably) {
  on_every_set<SearchKernels>([](const SearchKernels& run, Dice& dice, int n) {
    if (n > kMostSortedKeys) return;
    const auto keys =
        dice.many(n, [&] { return dice.chance(0.5) ? dice.normal() : (dice.below(3) - 1) * -1.f; });
    std::vector<int32_t> found(n), expected(n);
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(), [&](int a, int b) { return keys[a] < keys[b]; });
    run.sort_keys(keys.data(), n, found.data());
    CHECK(found == expected);
  });
}

TEST(categories_with_enough_hessian_are_listed_with_their_keys) {
  on_every_set<SearchKernels>([](const SearchKernels& run, Dice& dice, int n) {
    const auto sums =
        dice.many(n + 1, [&] { return (Pair(dice.below(2001) - 1000) << 32) + dice.below(30); });
    std::vector<Pair> running(n + 1);
    std::partial_sum(sums.begin(), sums.end(), running.begin());
    std::vector<float> keys(n + 16);
    std::vector<int32_t> bins(n + 16);
    const int count = run.list_categories(running.data(), n, 10, 2.5f, keys.data(), bins.data());
    int place = 0;
    for (int bin = 1; bin <= n; ++bin) {
      if (hessian_of(sums[bin]) < 10) continue;
      CHECK(bins[place] == bin && keys[place] == gradient_of(sums[bin]) / (hessian_of(sums[bin]) + 2.5f));
      ++place;
    }
    CHECK(count == place);
  });
}

TEST(dropping_the_middle_keys_leaves_both_ends) {
  on_every_set<SearchKernels>([](const SearchKernels& run, Dice& dice, int n) {
    for (const int ends : {1, 5, 32, 128, 200}) {
      for (const bool tied : {false, true}) {
        if (ends > n) continue;
        const auto all =
            dice.many(n + 16, [&] { return tied ? std::round(2 * dice.normal()) : dice.normal(); });
        std::vector<float> keys = all;
        std::vector<int32_t> bins(n + 16);
        std::iota(bins.begin(), bins.end(), 0);
        std::vector<int32_t> sorted(bins.begin(), bins.begin() + n);
        bins.resize(run.drop_middle(keys.data(), bins.data(), n, ends));
        if (n > 1000 && ends == 32 && !tied) CHECK(bins.size() < 130);
        for (size_t i = 0; i < bins.size(); ++i) CHECK(keys[i] == all[bins[i]]);
        for (auto* list : {&bins, &sorted})
          std::stable_sort(list->begin(), list->end(), [&](int a, int b) { return all[a] < all[b]; });
        CHECK(std::equal(sorted.begin(), sorted.begin() + ends, bins.begin()));
        CHECK(std::equal(sorted.rbegin(), sorted.rbegin() + ends, bins.rbegin()));
      }
    }
  });
}

TEST(a_node_is_offered_its_share_of_the_features_that_its_path_allows) {
  TreeSettings settings;
  settings.interactions = {{0, 1, 2, 3, 4, 5}, {4, 5, 6}};
  settings.node_fraction = 0.25;
  const std::vector<int> features{0, 1, 2, 3, 4, 5, 6, 7};
  std::vector<int> times(features.size());
  for (int key = 0; key < 3000; ++key) {
    const NodeFeatures node =
        NodeFeatures(settings, features, key).child(settings, 4, 0).child(settings, 6, 1);
    for (const int feature : features) {
      CHECK((node.status(feature) == NodeFeatures::kBarred) == (feature < 4 || feature > 6));
      times[feature] += node.status(feature) == NodeFeatures::kOffered;
    }
  }
  CHECK(times[4] + times[5] + times[6] == 6000);
  for (const int feature : {4, 5, 6}) CHECK(near(times[feature], 2000, 0.05));
}

}  // namespace
}  // namespace adagbdt
