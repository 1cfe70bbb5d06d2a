#include "engine/step_guard.h"

namespace adagbdt {
namespace {

// The sum of one leaf's gradients as its scores move, all in the link's units.
class Slope {
 public:
  Slope() = default;
  Slope(const Link& link, const GuardedRows& rows, const std::vector<int>& members) : link_(link) {
    for (const int row : members) {
      if (!rows.gradients.in_bag(row)) continue;
      const double g = rows.gradients.g[row] / link.sharpness;
      const double h = rows.gradients.h[row] / (link.sharpness * link.sharpness * link.hessian_factor);
      gradient_ += g;
      hessian_ += h;
      if (link.kind == Link::kSoftLogit) {
        const double odds = std::exp(std::clamp(rows.score[row], -kLongestStep, kLongestStep));
        rows_.push_back({h, odds / (1 + odds), 1 / (1 + odds)});
      } else if (link.kind == Link::kLogit && g != 0 && h > 0) {
        const double hit = std::min(1.0, h / std::abs(g));  // the chance given to the true label
        rows_.push_back(g < 0 ? Row{h, hit, 1 - hit} : Row{h, 1 - hit, hit});
      }
    }
  }

  double at(double step) const {
    if (link_.kind == Link::kLog) {  // the gradient is mean - label, each term with its own exponent
      const double mean = hessian_ + (link_.power - 1) * gradient_, label = mean - gradient_;
      return mean * std::exp((2 - link_.power) * step) - label * std::exp((1 - link_.power) * step);
    }
    // p moves to p f / (1 - p + p f), and a row's weight is h / (p (1 - p)).
    const double factor = std::exp(step);
    double change = 0;
    for (const Row& row : rows_) change += row.hessian / (row.no + row.yes * factor);
    return gradient_ + change * (factor - 1);
  }

  static constexpr double kLongestStep = 80;  // gradients saturate before that

 private:
  struct Row {
    double hessian, yes, no;
  };
  Link link_;
  double gradient_ = 0, hessian_ = 0;
  std::vector<Row> rows_;
};

}  // namespace

void shorten_steps(const Link& link, const GuardedRows& rows, const std::vector<std::vector<int>>& members,
                   std::vector<double>* steps, const AllReduce& all_reduce, int threads) {
  const int leaves = static_cast<int>(members.size());
  std::vector<Slope> slopes(leaves);
  for_tasks(threads, leaves, [&](int leaf, int) { slopes[leaf] = Slope(link, rows, members[leaf]); });
  // How hard each leaf still pulls onwards after a step of this length, in rows. The mean of g^2 / h is a
  // row's weight if the model is calibrated, and more if the labels scatter more than it says.
  const double one_row = rows.mean_gain * link.hessian_factor;
  const auto pulls = [&](const std::vector<double>& lengths) {
    std::vector<double> result(leaves);
    for_tasks(threads, leaves, [&](int leaf, int) {
      const double sign = std::copysign(1.0, (*steps)[leaf]);
      result[leaf] = -sign * slopes[leaf].at(sign * lengths[leaf]) / one_row;
    });
    all_reduce(result);
    return result;
  };

  std::vector<double> low(leaves, kTrustedStep), high = low;
  const std::vector<double> evidence = pulls(low);
  for (int leaf = 0; leaf < leaves; ++leaf) {
    if (evidence[leaf] > rows.log_candidates)
      high[leaf] = std::min(Slope::kLongestStep, std::abs((*steps)[leaf]) * link.sharpness);
  }
  // A leaf of one label pulls for ever. Stopping at half a row is the usual prior for a rate.
  constexpr double kLeastPull = 0.5;
  constexpr int kHalvings = 10;
  std::vector<double> trial = high;
  for (int i = 0; i <= kHalvings && low != high; ++i) {
    const std::vector<double> pull = pulls(trial);
    for (int leaf = 0; leaf < leaves; ++leaf) {
      (pull[leaf] > kLeastPull ? low : high)[leaf] = trial[leaf];
      trial[leaf] = (low[leaf] + high[leaf]) / 2;
    }
  }
  for (int leaf = 0; leaf < leaves; ++leaf)
    (*steps)[leaf] = std::copysign(low[leaf] / link.sharpness, (*steps)[leaf]);
}

}  // namespace adagbdt
