#include "kernels/metrics.h"

#include "kernels/loops/elementary.h"

namespace adagbdt {
namespace {

// LightGBM's floors under a logarithm. The first two are floats there.
constexpr double kLeastChance = 1e-15f, kLeastMean = 1e-10f, kLeastSoftChance = 1e-12;

// The predictions, in `room` unless they are the scores. Softmax keeps a row's order, and is left undone.
const double* predictions(const OutputLink& link, const double* score, int n, double* __restrict room) {
  const double slope = -link.sigmoid;
  if (link.kind == OutputLink::kExponential) {
    for (int i = 0; i < n; ++i) room[i] = exponential(score[i]);
  } else if (link.kind == OutputLink::kLogistic) {
    for (int i = 0; i < n; ++i) room[i] = 1 / (1 + exponential(slope * score[i]));
  } else {
    return score;
  }
  return room;
}

// The prediction for each row's own class; NaN if its label names none.
const double* own_predictions(int classes, const OutputLink& link, size_t stride, const double* score,
                              const float* label, int n, double* own, double* room) {
  if (n < 1) __builtin_unreachable();  // or GCC warns that `own` may stay unset
  for (int i = 0; i < n; ++i) {
    const bool known = label[i] > -1 && label[i] < classes;
    own[i] = known ? score[static_cast<int>(label[i]) * stride + i] : __builtin_nan("");
  }
  return predictions(link, own, n, room);
}

void multi_log_losses(int classes, const OutputLink& link, size_t stride, const double* score,
                      const float* label, int n, double* __restrict loss) {
  alignas(64) double own[kBlockRows], room[kBlockRows];
  const double* chance = own_predictions(classes, link, stride, score, label, n, own, room);
  if (link.kind == OutputLink::kSoftmax) {
    for (int i = 0; i < n; ++i) room[i] = 0;
    for (int k = 0; k < classes; ++k) {
      for (int i = 0; i < n; ++i) room[i] += exponential(score[k * stride + i] - own[i]);
    }
    for (int i = 0; i < n; ++i) room[i] = 1 / room[i];
    chance = room;
  }
  for (int i = 0; i < n; ++i) loss[i] = -logarithm(greater(chance[i], kLeastChance));
}

// A tie counts against the row's own class.
void multi_errors(const RowMetric& metric, const OutputLink& link, size_t stride, const double* score,
                  const float* label, int n, double* __restrict loss) {
  alignas(64) double own_score[kBlockRows], own_room[kBlockRows], room[kBlockRows];
  const double* own = own_predictions(metric.classes, link, stride, score, label, n, own_score, own_room);
  for (int i = 0; i < n; ++i) loss[i] = 0;
  for (int k = 0; k < metric.classes; ++k) {
    const double* other = predictions(link, score + k * stride, n, room);
    for (int i = 0; i < n; ++i) loss[i] += other[i] >= own[i] ? 1.0 : 0.0;
  }
  const double tries = metric.parameter;
  for (int i = 0; i < n; ++i) loss[i] = loss[i] > tries ? 1.0 : 0.0;
}

void row_losses(const RowMetric& metric, const OutputLink& link, size_t stride, const double* score,
                const float* label, int n, double* __restrict loss) {
  const auto each_row = [&](const auto& loss_at) {
    alignas(64) double room[kBlockRows];
    const double* predicted = predictions(link, score, n, room);
    for (int i = 0; i < n; ++i) loss[i] = loss_at(predicted[i], static_cast<double>(label[i]));
  };
  const double a = metric.parameter;
  switch (metric.kind) {
    case RowMetric::kL2:
      return each_row([](double p, double y) { return (p - y) * (p - y); });
    case RowMetric::kL1:
      return each_row([](double p, double y) { return __builtin_fabs(p - y); });
    case RowMetric::kQuantile:
      return each_row([a](double p, double y) { return (y - p) * (y < p ? a - 1 : a); });
    case RowMetric::kHuber:
      return each_row([a](double p, double y) {
        const double miss = __builtin_fabs(p - y), capped = lesser(miss, a);
        return capped * (miss - capped / 2);
      });
    case RowMetric::kMape:
      return each_row(
          [](double p, double y) { return __builtin_fabs(p - y) / greater(__builtin_fabs(y), 1.0); });
    case RowMetric::kPoisson:
      return each_row([](double p, double y) {
        const double mean = greater(p, kLeastMean);
        return mean - y * logarithm(mean);
      });
    case RowMetric::kGamma:
      return each_row([](double p, double y) { return y / p + logarithm(p); });
    case RowMetric::kGammaDeviance:
      return each_row([](double p, double y) {
        const double ratio = y / (p + 1e-9);
        return 2 * (ratio - logarithm(ratio) - 1);
      });
    case RowMetric::kTweedie:
      return each_row([a, push = 1 / (2 - a), pull = 1 / (1 - a)](double p, double y) {
        const double mean = greater(p, kLeastMean);
        return exponential((1 - a) * logarithm(mean)) * (mean * push - y * pull);
      });
    case RowMetric::kBinaryLogLoss:
      return each_row(
          [](double p, double y) { return -logarithm(greater(y > 0 ? p : 1 - p, kLeastChance)); });
    case RowMetric::kBinaryError:
      return each_row(
          [](double p, double y) { return p <= 0.5 ? (y > 0 ? 1.0 : 0.0) : (y > 0 ? 0.0 : 1.0); });
    case RowMetric::kCrossEntropy:
      return each_row([](double p, double y) {
        const double complement = 1 - static_cast<float>(y);  // rounded as LightGBM's is
        return -y * logarithm(greater(p, kLeastSoftChance)) -
               complement * logarithm(greater(1 - p, kLeastSoftChance));
      });
    case RowMetric::kMultiLogLoss:
      return multi_log_losses(metric.classes, link, stride, score, label, n, loss);
    case RowMetric::kMultiError:
      return multi_errors(metric, link, stride, score, label, n, loss);
  }
}

double total_loss(const RowMetric& metric, const OutputLink& link, size_t stride, const double* score,
                  const float* label, const float* weight, int n) {
  alignas(64) double loss[kBlockRows];
  row_losses(metric, link, stride, score, label, n, loss);
  if (weight) {
    for (int i = 0; i < n; ++i) loss[i] *= weight[i];
  }
  return sum_of(loss, n);
}

void weigh_windows(const double* values, const float* weights, const int* first, const double* score, int n,
                   double tie_share, double* below) {
  using Doubles = Vector<double>;
  using Weights = Vector<float, kVectorBytes / 2>;
  for (int i = 0; i < n; ++i) {
    Doubles sum{};
    for (int done = 0; done < kScoreWindow; done += kLanesOf<double>) {
      const auto window = load<Doubles>(values + first[i] + done);
      const Doubles share = window < score[i]    ? splat(1.0)
                            : window == score[i] ? splat(tie_share)
                                                 : Doubles{};
      sum += weights ? share * __builtin_convertvector(load<Weights>(weights + first[i] + done), Doubles)
                     : share;
    }
    below[i] = sum_of_lanes(sum);
  }
}

}  // namespace

template <>
MetricKernels compiled_table<MetricKernels, KERNEL_SET>() {
  return {total_loss, weigh_windows};
}

}  // namespace adagbdt
