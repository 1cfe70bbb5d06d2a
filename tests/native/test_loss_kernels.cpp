// The class losses against their formulas in doubles.
#include <algorithm>

#include "kernel_cases.h"
#include "kernels/losses.h"

namespace adagbdt {
namespace {

// Many are tied, and some lie beyond the range of a float's exponential.
std::vector<double> scores(int n, Dice& dice) {
  return dice.many(n, [&] { return (dice.below(9) - 4) * (dice.chance(0.05) ? 50 : 0.7); });
}

bool close_to(float found, double expected) {
  return std::abs(found - expected) <= 1e-5 * std::abs(expected) + 1e-30;
}

TEST(logistic_gives_the_slopes_and_the_correct_rows) {
  on_every_set<LossKernels>([](const LossKernels& run, Dice& dice, int n) {
    if (n > kLossRows) return;
    const auto score = scores(n, dice);
    const auto label = dice.many(n, [&] { return dice.below(2) * 1.f; });
    std::vector<float> g(n), h(n);
    int correct = run.logistic({2, 0.5, 3, -1}, score.data(), label.data(), nullptr, n, g.data(), h.data());
    for (int i = 0; i < n; ++i) {
      const double slope = label[i] ? 2 : -2, weight = label[i] ? 3 : 0.5, odds = std::exp(slope * score[i]);
      CHECK(close_to(g[i], -slope * weight / (1 + odds)));
      CHECK(close_to(h[i], 4 * weight * odds / (1 + odds) / (1 + odds)));
      correct -= (score[i] > 0) == (label[i] > 0);
    }
    CHECK(correct == 0);
  });
}

TEST(softmax_gives_the_slopes_and_a_tie_to_the_first_class) {
  on_every_set<LossKernels>([](const LossKernels& run, Dice& dice, int n) {
    if (n > kLossRows) return;
    constexpr int kClasses = 5;
    const auto score = scores(kClasses * n, dice);
    const auto label = dice.many(n, [&] { return dice.below(kClasses) * 1.f; });
    std::vector<float> g(score.size()), h(score.size());
    int correct = run.softmax(kClasses, n, score.data(), label.data(), nullptr, n, g.data(), h.data());
    CHECK(run.count_correct(kClasses, n, score.data(), label.data(), n) == correct);
    for (int i = 0; i < n; ++i) {
      double odds[kClasses];
      for (int k = 0; k < kClasses; ++k) odds[k] = std::exp(score[k * n + i]);
      correct -= std::max_element(odds, odds + kClasses) - odds == label[i];
      for (int k = 0; k < kClasses; ++k) {
        double rest = 0;
        for (int other = 0; other < kClasses; ++other) rest += other == k ? 0 : odds[other];
        const double p = odds[k] / (odds[k] + rest), others = rest / (odds[k] + rest);
        CHECK(close_to(g[k * n + i], label[i] == k ? -others : p) &&
              close_to(h[k * n + i], 1.25 * p * others));
      }
    }
    CHECK(correct == 0);
  });
}

TEST(a_score_that_is_not_a_number_reaches_the_gradient) {
  on_every_set<LossKernels>([](const LossKernels& run, Dice& dice, int n) {
    if (n > kLossRows) return;
    const std::vector<float> label(n);
    std::vector<double> score(2 * n);
    std::vector<float> g(2 * n), h(2 * n);
    const int row = dice.below(n), bad = row + n * dice.below(2);
    score[bad] = NAN;
    run.logistic({1, 1, 1, -1}, &score[bad - row], label.data(), nullptr, n, g.data(), h.data());
    CHECK(std::isnan(g[row]));
    run.softmax(2, n, score.data(), label.data(), nullptr, n, g.data(), h.data());
    CHECK(std::isnan(g[bad]));
  });
}

}  // namespace
}  // namespace adagbdt
