#include "scoring/curves.h"

#include <cmath>

#include "kernels/flags.h"

namespace adagbdt {
namespace {

// A block's rows of one class.
struct ClassRows {
  ClassRows(bool positive, const Targets& targets, const double* score, Block block) {
    FlaggedRows own;
    const float *label = targets.label + block.begin, *weights = targets.weights_from(block.begin);
    for (int i = 0; i < block.size; ++i) own.flag[i] = (label[i] > 0) == positive;
    size = flag_kernels().list(&own, block.size);
    for (int i = 0; i < size; ++i) value[i] = score[block.begin + own.row[i]];
    for (int i = 0; weights && i < size; ++i) weight[i] = weights[own.row[i]];
  }

  double value[kBlockRows];
  float weight[kBlockRows];
  int size;
};

// The weighted mean, over one class, of what value_at(scores, n, out) gives each row.
template <typename Body>
double class_mean(bool positive, const Targets& targets, const double* score, int threads,
                  const Body& value_at) {
  std::vector<std::pair<double, double>> sums(ceil_div(targets.rows, kBlockRows));
  for_blocks(threads, targets.rows, [&](Block block, int) {
    const ClassRows rows(positive, targets, score, block);
    double values[kBlockRows], total = rows.size;
    value_at(rows.value, rows.size, values);
    if (targets.weight) {
      for (int i = 0; i < rows.size; ++i) values[i] *= rows.weight[i];
      total = std::reduce(rows.weight, rows.weight + rows.size, 0.0, std::plus<double>());
    }
    sums[block.index] = {std::reduce(values, values + rows.size), total};
  });
  double sum = 0, total = 0;
  for (const auto& part : sums) sum += part.first, total += part.second;
  return total > 0 ? sum / total : NAN;
}

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

// False unless both classes occur and all scores are finite.
bool Curves::count_classes(const Targets& targets, const double* score, int threads) {
  positives_before_.assign(ceil_div(targets.rows, kBlockRows) + 1, 0);
  const double sum = sum_over_blocks(threads, targets.rows, [&](Block block) {
    const float* label = targets.label + block.begin;
    positives_before_[block.index + 1] =
        std::count_if(label, label + block.size, [](float y) { return y > 0; });
    return std::reduce(score + block.begin, score + block.begin + block.size);
  });
  std::partial_sum(positives_before_.begin(), positives_before_.end(), positives_before_.begin());
  return std::isfinite(sum) && positives_before_.back() > 0 && positives_before_.back() < targets.rows;
}

bool Curves::tabulate(bool positive, const Targets& targets, const double* score, int threads) {
  const int size = positive ? positives_before_.back() : targets.rows - positives_before_.back();
  double* values = values_.reserve(size);
  float* weights = targets.weight ? weights_.reserve(size) : nullptr;
  for_blocks(threads, targets.rows, [&](Block block, int) {
    const ClassRows rows(positive, targets, score, block);
    const int first =
        positive ? positives_before_[block.index] : block.begin - positives_before_[block.index];
    std::copy_n(rows.value, rows.size, values + first);
    if (weights) std::copy_n(rows.weight, rows.size, weights + first);
  });
  return tables_[positive].build({values, weights, size}) && tables_[positive].total() > 0;
}

std::optional<double> Curves::auc(const Targets& targets, const double* score, int threads) {
  if (!count_classes(targets, score, threads)) return std::nullopt;
  // One thread builds the table and all look up, so the smaller class goes into it.
  const bool positive = positives_before_.back() < targets.rows / 2;
  if (!tabulate(positive, targets, score, threads)) return std::nullopt;
  const ScoreTable& table = tables_[positive];
  const auto weight_below = [&](const double* own, int n, double* out) { table.look_up(own, n, 0.5, out); };
  const double share = class_mean(!positive, targets, score, threads, weight_below) / table.total();
  return if_finite(positive ? 1 - share : share);
}

std::optional<double> Curves::average_precision(const Targets& targets, const double* score, int threads) {
  if (!count_classes(targets, score, threads) || !tabulate(false, targets, score, threads) ||
      !tabulate(true, targets, score, threads))
    return std::nullopt;
  const ScoreTable &negatives = tables_[false], &positives = tables_[true];
  return if_finite(
      class_mean(true, targets, score, threads, [&](const double* own, int n, double* precision) {
        double negatives_below[kBlockRows];
        positives.look_up(own, n, 0, precision);
        negatives.look_up(own, n, 0, negatives_below);
        for (int i = 0; i < n; ++i) {
          const double hits = positives.total() - precision[i];
          precision[i] = hits / (hits + (negatives.total() - negatives_below[i]));
        }
      }));
}

}  // namespace adagbdt
