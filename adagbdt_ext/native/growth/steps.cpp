#include "growth/steps.h"

namespace adagbdt {

Steps::Steps(const TreeSettings& settings, Sums node, double rows, const Position& position,
             const Feature& feature, int feature_index)
    : settings_(settings),
      node_(node),
      position_(position),
      direction_(feature.categorical ? 0 : settings.direction(feature_index)),
      rows_per_hessian_(node.hessian > 0 ? rows / node.hessian : 0),
      l2_(settings.l2 + (splits_by_sets(settings, feature) ? settings.categories.l2 : 0)) {
  const bool as_it_stands = feature.categorical && settings.smoothing > 0;  // a quirk of LightGBM's
  unsplit_fall_ =
      fall(node, as_it_stands ? position.value : unsplit_value(settings, node, rows, position), settings.l2);
}

Position Steps::root(const TreeSettings& settings, Sums all) {
  return {0, newton_step(settings, all, settings.l2)};
}

std::pair<Position, Position> Steps::children(Sums left_sums, Sums right_sums) const {
  Position left{position_.depth + 1, value(left_sums), position_.low, position_.high}, right = left;
  right.value = value(right_sums);
  if (direction_ == 0) return {left, right};
  // A split that was chosen on a sample can run the wrong way on all rows. Its sides then share a value.
  if (direction_ * (right.value - left.value) < 0) left.value = right.value = value(node_);
  const double middle = (left.value + right.value) / 2;
  (direction_ > 0 ? left : right).high = (direction_ > 0 ? right : left).low = middle;
  return {left, right};
}

double Steps::factor(const TreeSettings& settings, int feature, int depth) {
  const double own = settings.gain_factors.empty() ? 1 : settings.gain_factors[feature];
  const double penalty = settings.monotone_penalty;
  if (penalty <= 0 || settings.direction(feature) == 0) return own;
  constexpr double kLastResort = 1e-15;  // above zero, so that the split is taken if there is no other
  const double lost = std::ldexp(penalty <= 1 ? penalty : std::exp2(penalty - 1), -depth);
  return own * (std::max(0.0, 1 - lost) + kLastResort);
}

}  // namespace adagbdt
