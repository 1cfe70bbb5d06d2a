#include "small_table.h"

namespace adagbdt {
namespace {

double logit(double p) { return std::log(p / (1 - p)); }

// The guarded step of one leaf whose rows all have the chance p, and of which `positives` are positive.
double logistic_step(Link link, double p, int rows, int positives, double step) {
  std::vector<float> g(rows), h(rows, link.sharpness * link.sharpness * link.hessian_factor * p * (1 - p));
  for (int row = 0; row < rows; ++row) g[row] = link.sharpness * (p - (row < positives));
  const std::vector<double> score(rows, logit(p));
  std::vector<int> members(rows);
  std::iota(members.begin(), members.end(), 0);
  std::vector<double> steps{step};
  shorten_steps(link, {{g.data(), h.data(), rows}, score.data(), 1 / link.hessian_factor, 10}, {members},
                &steps, kAlone, 1);
  return steps[0] * link.sharpness;
}

TEST(a_long_step_ends_where_the_real_loss_stops_falling) {
  for (const Link link :
       {Link{Link::kLogit}, {Link::kLogit, 2.5}, {Link::kLogit, 1, 1.5}, {Link::kSoftLogit}}) {
    CHECK(near(logistic_step(link, 1e-3, 1000, 1000, 8 / link.sharpness), 8, 1e-9));  // sound
    CHECK(near(logistic_step(link, 1e-3, 1000, 700, 70), logit(0.7) - logit(1e-3), 0.01));
    CHECK(near(logistic_step(link, 1 - 1e-3, 1000, 300, -70), logit(1e-3) - logit(0.7), 0.01));
    CHECK(
        near(logistic_step(link, 1e-3, 1000, 1000, 100), logit(0.9995) - logit(1e-3), 0.01));  // not for ever
    CHECK(logistic_step(link, 1e-3, 20, 5, 25) == kTrustedStep);  // the search may have collected these
  }
}

TEST(under_a_log_link_it_ends_at_the_mean_label) {
  for (const double power : {1.0, 1.5, 2.0}) {
    const double label = 400, factor = power == 1 ? 2 : 1;  // at a score of 0
    const std::vector<float> g(500, 1 - label), h(500, factor * (2 - power + (power - 1) * label));
    std::vector<int> members(500);
    std::iota(members.begin(), members.end(), 0);
    std::vector<double> steps{20};
    shorten_steps({Link::kLog, 1, factor, power}, {{g.data(), h.data(), 500}, nullptr, 1, 10}, {members},
                  &steps, kAlone, 1);
    CHECK(near(steps[0], std::log(label), 0.01));
  }
}

}  // namespace
}  // namespace adagbdt
