// LightGBM's value of a node and gain of a split, under every penalty and bound. The search on a sample and
// the valuing on all rows both use these; kernels/search.h restates them for vectors of thresholds.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "growth/bin_table.h"
#include "growth/tree_settings.h"

namespace adagbdt {

struct Sums {
  double gradient, hessian;
};

// What a node inherits from the splits above it.
struct Position {
  int depth = 0;
  double value = 0;                         // its own, which path smoothing pulls its children towards
  double low = -HUGE_VAL, high = HUGE_VAL;  // monotone splits keep all values below it within these
};

// The ways to split one node on one feature.
class Steps {
 public:
  Steps(const TreeSettings& settings, Sums node, double rows, const Position& position,
        const Feature& feature, int feature_index);

  static Position root(const TreeSettings& settings, Sums all);

  // Twice the second-order fall in the loss.
  double gain(Sums left, double left_value, Sums right, double right_value) const {
    return fall(left, left_value, l2_) + fall(right, right_value, l2_) - unsplit_fall_;
  }
  double gain(Sums left) const {
    const Sums right{node_.gradient - left.gradient, node_.hessian - left.hessian};
    return gain(left, value(left), right, value(right));
  }
  std::pair<Position, Position> children(Sums left, Sums right) const;

  // The value against which a numeric split's gain is measured.
  static double unsplit_value(const TreeSettings& settings, Sums node, double rows,
                              const Position& position) {
    return smoothed(settings, newton_step(settings, node, settings.l2), rows, position);
  }
  // Multiplies the gain beyond the least allowed: feature_contri and the monotone penalty.
  static double factor(const TreeSettings& settings, int feature, int depth);

 private:
  static double shrunk(const TreeSettings& settings, double gradient) {
    return gradient - std::clamp(gradient, -settings.l1, settings.l1);
  }
  static double newton_step(const TreeSettings& settings, Sums sums, double l2) {
    constexpr double kEpsilon = 1e-15;  // LightGBM's guard against an empty hessian
    const double step = -shrunk(settings, sums.gradient) / (sums.hessian + l2 + kEpsilon);
    return settings.max_step > 0 ? std::clamp(step, -settings.max_step, settings.max_step) : step;
  }
  static double smoothed(const TreeSettings& settings, double step, double rows, const Position& parent) {
    if (settings.smoothing <= 0) return step;
    return step + (parent.value - step) * settings.smoothing / (rows + settings.smoothing);
  }
  double value(Sums side) const {
    const double rows = side.hessian * rows_per_hessian_;  // LightGBM's estimate
    const double own = smoothed(settings_, newton_step(settings_, side, l2_), rows, position_);
    return std::clamp(own, position_.low, position_.high);
  }
  double fall(Sums sums, double value, double l2) const {
    return -value * (2 * shrunk(settings_, sums.gradient) + (sums.hessian + l2) * value);
  }

  const TreeSettings& settings_;
  Sums node_;
  Position position_;
  int direction_;
  double rows_per_hessian_, l2_, unsplit_fall_;
};

// Whether any set of the feature's categories may go left, rather than just one.
inline bool splits_by_sets(const TreeSettings& settings, const Feature& feature) {
  return feature.categorical && feature.bins > settings.categories.most_for_one_hot;
}

}  // namespace adagbdt
