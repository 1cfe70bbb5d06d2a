#include "scoring/curves.h"

#include <cfloat>
#include <cmath>

namespace adagbdt {
namespace {

// The weighted mean of what value_at(scores, n, out) gives each row.
template <typename Body>
double mean_over(const Scores& rows, int threads, const Body& value_at) {
  constexpr int kRun = kBlockRows / 4;  // a class may have few rows to share out
  std::vector<std::pair<double, double>> sums(ceil_div(rows.size, kRun));
  const auto add_up = [&](Block block, int) {
    double values[kRun], sum = 0, total = 0;
    value_at(rows.value + block.begin, block.size, values);
#pragma omp simd reduction(+ : sum, total)
    for (int i = 0; i < block.size; ++i) {
      const double weight = rows.weight ? rows.weight[block.begin + i] : 1;
      sum += weight * values[i];
      total += weight;
    }
    sums[block.index] = {sum, total};
  };
  for_blocks(threads, rows.size, add_up, kRun);
  double sum = 0, total = 0;
  for (const auto& part : sums) sum += part.first, total += part.second;
  return total > 0 ? sum / total : NAN;
}

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

bool Curves::separate(const Targets& targets, const double* score, int threads) {
  const auto [label, weight, rows] = targets;
  std::vector<int> positives_before(ceil_div(rows, kBlockRows) + 1);
  for_blocks(threads, rows, [&, label = label](Block block, int) {
    int count = 0;
    for (int row = block.begin; row < block.begin + block.size; ++row) count += label[row] > 0;
    positives_before[block.index + 1] = count;
  });
  std::partial_sum(positives_before.begin(), positives_before.end(), positives_before.begin());
  const int positives = positives_before.back();
  double* values = values_.reserve(rows);
  float* weights = weight ? weights_.reserve(rows) : nullptr;
  const int not_finite = sum_over_blocks(threads, rows, [&, label = label, weight = weight](Block block) {
    int positive = positives_before[block.index], negative = positives + block.begin - positive, count = 0;
    for (int row = block.begin; row < block.begin + block.size; ++row) {
      const int is_positive = label[row] > 0, place = negative + ((positive - negative) & -is_positive);
      values[place] = score[row];
      if (weight) weights[place] = weight[row];
      positive += is_positive, negative += 1 - is_positive;
      count += !(std::abs(score[row]) <= DBL_MAX);
    }
    return count;
  });
  positives_ = {values, weights, positives};
  negatives_ = {values + positives, weights ? weights + positives : nullptr, rows - positives};
  return !not_finite && positives > 0 && positives < rows;
}

std::optional<double> Curves::auc(const Targets& targets, const double* score, int threads) {
  if (!separate(targets, score, threads)) return std::nullopt;
  // One thread builds the table and all look up, so the smaller class goes into it.
  const bool of_positives = positives_.size < negatives_.size;
  if (!table_.build(of_positives ? positives_ : negatives_) || !(table_.total() > 0)) return std::nullopt;
  const auto weight_below = [&](const double* own, int n, double* out) { table_.look_up(own, n, 0.5, out); };
  const double share =
      mean_over(of_positives ? negatives_ : positives_, threads, weight_below) / table_.total();
  return if_finite(of_positives ? 1 - share : share);
}

std::optional<double> Curves::average_precision(const Targets& targets, const double* score, int threads) {
  if (!separate(targets, score, threads)) return std::nullopt;
  bool built[2];
  for_tasks(threads, 2, [&](int task, int) {
    built[task] = task ? positive_table_.build(positives_) : table_.build(negatives_);
  });
  if (!built[0] || !built[1]) return std::nullopt;
  return if_finite(mean_over(positives_, threads, [&](const double* own, int n, double* precision) {
    double negatives_below[kBlockRows];
    positive_table_.look_up(own, n, 0, precision);
    table_.look_up(own, n, 0, negatives_below);
    const double positives = positive_table_.total(), negatives = table_.total();
    for (int i = 0; i < n; ++i) {
      const double hits = positives - precision[i];
      precision[i] = hits / (hits + (negatives - negatives_below[i]));
    }
  }));
}

}  // namespace adagbdt
