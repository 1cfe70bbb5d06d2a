#include "growth/split_search.h"

#include <cmath>

namespace adagbdt {

SplitSearch::SplitSearch(const SearchContext& context, Pair total, double rows, int depth)
    : context_(context), rows_(static_cast<int>(std::clamp(rows + 0.5, 1.0, 2e9))) {
  const TreeSettings& settings = context.settings;
  const double gradient_scale = context.sample.gradient_scale(),
               hessian_scale = context.sample.hessian_scale();
  const double hessian = hessian_of(total);
  // Histograms hold no counts. Like LightGBM, take a side's share of the hessian as its share of the rows.
  const double needed =
      std::max({1.0, settings.min_hessian * hessian_scale, (settings.min_rows - 0.5) * hessian / rows_});
  // The best splits often lie right at the minimum. One whose real rows miss it is pruned and its gain is
  // lost, which costs far more than keeping clear by the sampling error.
  constexpr double kSafeDeviations = 2;
  const double least =
      std::ceil(needed + kSafeDeviations * std::sqrt(needed * context.sample.hessian_noise()));
  possible_ = 2 * least <= hessian && (settings.max_depth <= 0 || depth < settings.max_depth);

  constexpr double kLargestPenalty = 1e30;  // within a float
  const double l1 = std::min(kLargestPenalty, settings.l1 * gradient_scale);
  const double l2 = std::min(kLargestPenalty, settings.l2 * hessian_scale);
  limits_ = {total, static_cast<int32_t>(possible_ ? least : 0), static_cast<float>(l1),
             static_cast<float>(l2)};
  const double gradient = std::max(0.0, std::fabs(gradient_of(total)) - l1);
  const double unit = hessian_scale / (gradient_scale * gradient_scale);
  gain_per_score_ = unit / (hessian + 2 * l2);
  gain_offset_ = gradient * gradient * (gain_per_score_ - unit / (hessian + l2)) - settings.min_gain;
  // Rounding to integers and to floats makes scores this large where all rows have the same gradient.
  const double slope = gradient / hessian;
  const double rounding =
      8.0 * std::min(rows_, context.sample.size()) * (1 + slope * slope) + 1e-12 * gradient * gradient;
  least_score_ = std::max(rounding, -gain_offset_ / gain_per_score_);
}

bool SplitSearch::offer(int feature, const Pair* cumulative, Candidate* best) const {
  return context_.table.features[feature].categorical ? offer_categories(feature, cumulative, best)
                                                      : offer_thresholds(feature, cumulative, best);
}

bool SplitSearch::offer_thresholds(int feature, const Pair* cumulative, Candidate* best) const {
  const int thresholds = context_.table.features[feature].bins - 1;
  const Pair missing = limits_.total - cumulative[thresholds];
  const double factor = context_.settings.gain_factor(feature);
  bool useful = false;
  // The order and the tie-breaks are LightGBM's: missing values go left first, scanning from the top.
  for (const bool missing_left : {true, false}) {
    if (!missing_left && missing == 0) break;
    constexpr double kBelowRounding = 0.999;
    const double to_beat =
        factor == 1 ? (best->split.gain - gain_offset_) / gain_per_score_ * kBelowRounding : 0;
    const Pair extra = missing_left ? missing : 0;
    const Threshold found = search_kernels().scan(limits_, cumulative, thresholds, extra, missing_left,
                                                  static_cast<float>(to_beat));
    if (!(found.score > least_score_)) continue;
    useful = true;
    const double gain = (found.score * gain_per_score_ + gain_offset_) * factor;
    if (found.bin < 0 || !best->loses_to(gain, feature)) continue;
    *best = {{feature, found.bin, missing_left, {}, gain}, cumulative[found.bin] + extra};
  }
  return useful;
}

bool SplitSearch::offer_categories(int feature, const Pair* cumulative, Candidate* best) const {
  const double per_gradient = 1 / context_.sample.gradient_scale(),
               per_hessian = 1 / context_.sample.hessian_scale();
  const auto bin_at = [&](int bin) { return cumulative[bin] - (bin > 0 ? cumulative[bin - 1] : 0); };
  const int count = context_.table.features[feature].bins;
  std::vector<double> bins(2 * count);
  for (int bin = 0; bin < count; ++bin) {
    bins[2 * bin] = gradient_of(bin_at(bin)) * per_gradient;
    bins[2 * bin + 1] = hessian_of(bin_at(bin)) * per_hessian;
  }
  Split split = context_.categories(feature, bins.data(), gradient_of(limits_.total) * per_gradient,
                                    hessian_of(limits_.total) * per_hessian, rows_);
  if (split.categories.empty()) return false;
  if (split.gain > least_score_ * gain_per_score_ + gain_offset_ && best->loses_to(split.gain, feature)) {
    Pair left = 0;
    for (const uint32_t bin : split.categories) left += bin_at(bin);
    *best = {std::move(split), left};
  }
  return true;
}

}  // namespace adagbdt
