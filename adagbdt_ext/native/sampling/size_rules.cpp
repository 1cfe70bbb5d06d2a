#include "sampling/size_rules.h"

#include <algorithm>
#include <cmath>

namespace adagbdt {

double bound_rows(const Options& options, double accuracy, double total_rows) {
  const double error = options.error;
  const double scale = std::log(2 / (1 - options.confidence)) / (error * error);
  switch (options.size_rule) {
    case SizeRule::kFixed:
      return std::max(1.0, std::round(options.fraction * total_rows));
    case SizeRule::kHoeffding:
      return std::ceil(scale / 2);
    case SizeRule::kWatanabe:  // where the sequential rule stops on average; never, if no row is correct
      return accuracy > 0 ? std::ceil(3 * (1 + error) * scale / accuracy) : total_rows;
    case SizeRule::kGain:
    case SizeRule::kMassart:
      break;
  }
  const double offset = std::abs(accuracy - 0.5) - 2 * error / 3;
  return std::max(1.0, std::ceil(2 * scale * (0.25 - offset * offset)));
}

Outlook updated(const Outlook* before, Outlook latest) {
  // A fall in gain counts at once, a rise only in part: one lucky tree must not shrink the next sample.
  if (before) latest.gain = std::min(latest.gain, (latest.gain + before->gain) / 2);
  return latest;
}

double log_flukes(const Options& options, double log_candidates) {
  return log_candidates + std::log(2 / (1 - options.confidence));
}

double typical_value(const Outlook& outlook) {
  return outlook.gain > 0 && outlook.hessian > 0 ? std::sqrt(outlook.gain / outlook.hessian) : 0;
}

double tolerated_share(const Options& options, const Outlook& outlook, double progress, int classes,
                       double mean_loss) {
  // No noise is allowed while one tree explains half of all that could be explained.
  if (typical_value(outlook) == 0 || outlook.most_gain <= 2 * outlook.gain) return 0;
  // Noise wastes a share of each tree, as if there had been fewer rounds. That matters little on a flat
  // learning curve and much on a steep one, so the allowance shrinks with the slope of log loss against log
  // rounds.
  // The loss then lags by at most gain_error times the flat slope, and in practice by about a third of that.
  constexpr double kFlatSlope = 0.02, kNoiseFreeSlope = 1;
  // Classes pool half of their losses, so that an easy one is not held to its own tiny loss.
  const double loss = classes > 1 && mean_loss > 0 ? (outlook.loss() + mean_loss) / 2 : outlook.loss();
  const double slope = progress * outlook.gain / loss;
  if (!(slope < kNoiseFreeSlope)) return 0;
  // The classes' losses count a row's error twice: in its own class, and in the one that it is taken for.
  const double counted = classes > 1 ? 2 : 1;
  return options.gain_error / std::max(1.0, counted * slope / kFlatSlope);
}

double tolerated_variance(const Options& options, const Outlook& outlook, double share, int leaves,
                          double log_candidates) {
  if (share == 0) return 0;
  // When one tree explains much of the loss, the loss will end far below where it stands, and the errors
  // that noise builds into the early trees are then most of what remains.
  constexpr double kLowOdds = 0.05;
  const double odds = outlook.gain / (outlook.most_gain - outlook.gain);
  share = std::min(share, options.gain_error / std::pow(odds / kLowOdds, 2));
  // Noise of variance V can fake a gain of about leaves * c * V / H.
  const double c = 2 * log_flukes(options, log_candidates);
  return share * outlook.gain * outlook.hessian / (leaves * c);
}

}  // namespace adagbdt
