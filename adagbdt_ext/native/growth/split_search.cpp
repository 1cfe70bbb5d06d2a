#include "growth/split_search.h"

namespace adagbdt {
namespace {

float within_a_float(double value) {
  constexpr double kLargest = 1e18;  // beyond any integer sum, and its square is still a float
  return static_cast<float>(std::clamp(value, -kLargest, kLargest));
}

}  // namespace

// The histograms hold G' = p G and H' = q H, with p and q the sample's scales. So l1' = p l1 and l2' = q l2,
// a value -G / (H + l2) is q / p times its primed form, and a gain G^2 / (H + l2) is q / p^2 times its primed
// form. The scan multiplies primed values and gains by T' = H' + 2 l2', the sum of both sides' denominators.
//
// Its scores also leave out what both sides would gain if they kept one value v: -v (2 G + (H + 2 l2) v).
// Under bounds v is the unsplit value, whose own gain has one l2 fewer, so the difference is -l2 v^2. Without
// bounds v is -G / (H + 2 l2), and the difference is G^2 / (H + 2 l2) - G^2 / (H + l2).
SplitSearch::SplitSearch(const SearchContext& context, Pair total, double rows, int size,
                         const Constraints& constraints)
    : context_(context), constraints_(constraints), rows_(std::max(1.0, std::round(rows))) {
  const TreeSettings& settings = context.settings;
  const Position& position = constraints.position;
  const double p = context.sample.gradient_scale(), q = context.sample.hessian_scale();
  const double hessian = hessian_of(total), hessian_per_row = hessian / rows_;

  const double needed =
      std::max({1.0, settings.min_hessian * q, (settings.min_rows - 0.5) * hessian_per_row});
  // The best splits often lie right at the minimum, and one whose real rows miss it is pruned. Keeping clear
  // of it would bar the splits that isolate a small group, so a split counts by its chance to stand. That
  // rises with the sample's margin, from one standard error short to two clear: the search favours lucky
  // sides. Rows that fit badly are drawn more often, so a node of them has less noise than the sample as a
  // whole. Its own weights tell, if they were summed.
  double noise = context.sample.hessian_noise();
  if (context.counts_matter) noise = std::clamp(hessian_per_row * (rows / std::max(1, size) - 1), 0.0, noise);
  const double deviation = std::sqrt(needed * noise);
  const double least = std::ceil(std::max(1.0, needed - deviation));
  const double safe = std::ceil(std::min<double>(needed + 2 * deviation, INT32_MAX));
  possible_ = 2 * least <= hessian && (settings.max_depth <= 0 || position.depth < settings.max_depth);
  limits_ = {total, static_cast<int32_t>(possible_ ? least : 0), static_cast<int32_t>(safe),
             within_a_float(settings.l1 * p), within_a_float(settings.l2 * q)};
  if (!possible_) return;

  const double both_sides = hessian + 2.0 * limits_.l2;
  gain_per_score_ = q / (p * p) / both_sides;
  const double gradient = std::max(0.0, std::fabs(gradient_of(total)) - double{limits_.l1});
  free_offset_ = gradient * gradient * gain_per_score_ * (1 - both_sides / (hessian + limits_.l2));

  const auto scaled = [&](double value) { return within_a_float(value * p / q * both_sides); };
  const double unsplit = Steps::unsplit_value(settings, context.sums_of(total), rows_, position);
  bounded_offset_ = -settings.l2 * unsplit * unsplit;
  bounded_ =
      settings.max_step > 0 || settings.smoothing > 0 || position.low > -HUGE_VAL || position.high < HUGE_VAL;
  bounds_ = {scaled(unsplit),
             scaled(settings.max_step > 0 ? settings.max_step : HUGE_VAL),
             scaled(position.low),
             scaled(position.high),
             scaled(position.value),
             within_a_float(settings.smoothing * hessian_per_row),
             0};

  // Rounding to integers and to floats makes scores this large where all rows have the same gradient.
  const double slope = gradient / hessian;
  least_score_ =
      8 * std::min<double>(rows_, context.sample.drawn()) * (1 + slope * slope) + 1e-12 * gradient * gradient;
}

Steps SplitSearch::steps(int feature) const {
  return {context_.settings,     context_.sums_of(limits_.total),  rows_,
          constraints_.position, context_.table.features[feature], feature};
}

std::pair<Constraints, Constraints> SplitSearch::children(const Candidate& chosen) const {
  const int feature = chosen.split.feature;
  const auto [left, right] =
      steps(feature).children(context_.sums_of(chosen.left), context_.sums_of(limits_.total - chosen.left));
  return {{left, constraints_.features.child(context_.settings, feature, 0)},
          {right, constraints_.features.child(context_.settings, feature, 1)}};
}

bool SplitSearch::offer(int feature, const Pair* cumulative, Candidate* best) const {
  const NodeFeatures::Status status = constraints_.features.status(feature);
  if (status != NodeFeatures::kOffered) return status == NodeFeatures::kNotDrawn;
  return context_.table.features[feature].categorical ? offer_categories(feature, cumulative, best)
                                                      : offer_thresholds(feature, cumulative, best);
}

bool SplitSearch::offer_thresholds(int feature, const Pair* cumulative, Candidate* best) const {
  const TreeSettings& settings = context_.settings;
  const int bins = context_.table.features[feature].bins;
  const Pair missing = limits_.total - cumulative[bins - 1];
  // LightGBM never draws the last threshold, unless it is the only one.
  const int first = settings.random_thresholds ? constraints_.features.random_choice(feature, bins - 2) : 0;
  const int thresholds = settings.random_thresholds ? 1 : bins - 1;

  ScanBounds bounds = bounds_;
  bounds.direction = static_cast<float>(settings.direction(feature));
  const bool bounded = bounded_ || bounds.direction != 0;
  const double offset = (bounded ? bounded_offset_ : free_offset_) - settings.min_gain;
  const double factor = Steps::factor(settings, feature, constraints_.position.depth);
  bool useful = false;
  // The order and the tie-breaks are LightGBM's: missing values go left first, scanning from the top.
  for (const bool missing_left : {true, false}) {
    if (!missing_left && missing == 0) break;
    constexpr double kBelowRounding = 0.999;
    const double to_beat = factor == 1 ? (best->split.gain - offset) / gain_per_score_ * kBelowRounding : 0;
    const Pair extra = missing_left ? missing : 0;
    const Threshold found =
        search_kernels().scan(limits_, bounded ? &bounds : nullptr, cumulative + first, thresholds, extra,
                              missing_left, static_cast<float>(to_beat));
    const double gain = found.score * gain_per_score_ + offset;
    if (!(found.score > least_score_ && gain > 0)) continue;
    useful = true;
    if (found.bin < 0 || !best->loses_to(gain * factor, feature)) {
      best->note_rival(gain * factor, feature);
    } else {
      const int bin = first + found.bin;
      best->absorb({{feature, bin, missing_left, {}, gain * factor}, cumulative[bin] + extra});
    }
  }
  return useful;
}

}  // namespace adagbdt
