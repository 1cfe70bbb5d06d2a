#include <memory>

#include "kernel_cases.h"
#include "support/random.h"

namespace adagbdt {
namespace {

double chance_of(const Lottery& lottery, double g, double h) {
  const double size = std::hypot(g * lottery.per_gradient, h * lottery.per_hessian);
  return std::max<double>(lottery.least, std::min(1.0, size));
}

constexpr Lottery kUniform{7, true, UINT32_MAX / 4, 0, 0, 0.25}, kByGradient{7, false, 0, 0.4, 0.2, 0.05};

TEST(draw_keeps_the_winning_rows_of_the_bag) {
  on_every_set<DrawKernels>([](const DrawKernels& run, Dice& dice, int n) {
    const auto g = dice.many(n, [&] { return dice.normal(); });
    const auto h = dice.many(n, [&] { return dice.below(8) / 4.f; });
    for (const Lottery& lottery : {kUniform, kByGradient, Lottery{7}}) {
      const auto all = std::make_unique<DrawnBlock>();  // the chances must be those behind these weights
      run.gather(lottery, g.data(), h.data(), dice.bits(n, 1).data(), n, all.get());
      for (const double share : {1.0, 0.6}) {
        const auto bag = dice.bits(n, share);
        auto kept = dice.bits(n, 0.5);
        const DrawTotals totals =
            run.draw(lottery, g.data(), h.data(), share < 1 ? bag.data() : nullptr, 8192, n, kept.data());
        double rows = 0, gradient = 0, hessian = 0, most_gain = 0;
        for (int i = 0; i < n; ++i) {
          const uint32_t number = ticket(lottery.key, 8192 + i);
          const double q = 1.0 / all->weight[i];
          const bool wins = lottery.uniform ? number <= lottery.last_ticket : unit_interval(number) < q;
          CHECK(bit(kept, i) == (wins && bit(bag, i)));
          if (bit(kept, i)) rows += 1, gradient += std::abs(g[i]) / q, hessian += h[i] / q;
          if (bit(bag, i) && h[i] > 0) most_gain += g[i] * g[i] / h[i];
        }
        CHECK(totals.rows == rows && totals.finite && totals.convex);
        CHECK(near(totals.gradient, gradient, 1e-4) && near(totals.hessian, hessian, 1e-4));
        CHECK(near(totals.most_gain, most_gain, 1e-4));
      }
    }
  });
}

TEST(draw_reports_a_bad_row_that_it_does_not_keep) {
  on_every_set<DrawKernels>([](const DrawKernels& run, Dice& dice, int n) {
    const Lottery none{7, true, 0, 0, 0, 0.25};
    std::vector<float> ones(n, 1), bad = ones;
    auto kept = dice.bits(n, 0);
    bad[dice.below(n)] = -1;
    CHECK(!run.draw(none, ones.data(), bad.data(), nullptr, 0, n, kept.data()).convex);
    bad[dice.below(n)] = NAN;
    const DrawTotals totals = run.draw(none, bad.data(), ones.data(), nullptr, 0, n, kept.data());
    CHECK(totals.rows == 0 && !totals.finite);
  });
}

TEST(gather_and_spread_weigh_the_kept_rows) {
  on_every_set<DrawKernels>([](const DrawKernels& run, Dice& dice, int n) {
    const auto g = dice.many(n, [&] { return dice.normal(); }),
               h = dice.many(n, [&] { return dice.normal(); });
    for (const double share : {0.0, 0.01, 0.5, 1.0}) {
      const auto kept = dice.bits(n, share);
      const auto drawn = std::make_unique<DrawnBlock>();
      run.gather(kByGradient, g.data(), h.data(), kept.data(), n, drawn.get());
      const auto all = std::make_unique<DrawnBlock>();
      run.spread(kByGradient, g.data(), h.data(), kept.data(), n, all.get());
      int place = 0;
      for (int i = 0; i < n; ++i) {
        const auto or_zero = [&](const float* values) { return bit(kept, i) ? values[place] : 0; };
        CHECK(all->offset[i] == i && all->weight[i] == or_zero(drawn->weight));
        CHECK(all->gradient[i] == or_zero(drawn->gradient) && all->hessian[i] == or_zero(drawn->hessian));
        if (!bit(kept, i)) continue;
        const double q = 1.0 / drawn->weight[place];
        CHECK(drawn->offset[place] == i && near(q / chance_of(kByGradient, g[i], h[i]), 1, 1e-3));
        CHECK(near(drawn->gradient[place], g[i] / q, 1e-5) && near(drawn->hessian[place], h[i] / q, 1e-5));
        ++place;
      }
      CHECK(drawn->size == place && all->size == n);
    }
  });
}

TEST(chances_keep_their_limits_at_the_ends_of_a_float) {
  on_every_set<DrawKernels>([](const DrawKernels& run, Dice&, int) {
    const float g[] = {0, 1e-42, -1e-20, 2.5, -4e19, 3e38}, h[6] = {};
    const uint64_t kept = 63;
    const auto drawn = std::make_unique<DrawnBlock>();
    run.gather(kByGradient, g, h, &kept, 6, drawn.get());
    for (int i = 0; i < 6; ++i) CHECK(drawn->weight[i] == (i < 3 ? 1 / kByGradient.least : 1));
  });
}

TEST(probe_sums_the_chances_and_the_variance) {
  on_every_set<DrawKernels>([](const DrawKernels& run, Dice& dice, int n) {
    const auto size = dice.many(n, [&] { return 0.1f + dice.below(40) / 10.f; });
    const auto squared = dice.many(n, [&] { return dice.below(9) / 3.f; });
    double rows = 0, variance = 0;
    for (int i = 0; i < n; ++i) {
      const double q = std::min(1.0, size[i] * 0.5);
      rows += q, variance += (1 - q) / q * squared[i];
    }
    const ProbeSums sums = run.probe(size.data(), squared.data(), n, 0.5);
    CHECK(near(sums.rows, rows, 1e-4) && near(sums.variance, variance, 1e-4));
  });
}

}  // namespace
}  // namespace adagbdt
