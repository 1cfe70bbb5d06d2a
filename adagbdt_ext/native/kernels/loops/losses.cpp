#include "kernels/losses.h"

#include "kernels/loops/elementary.h"

namespace adagbdt {
namespace {

inline void apply_weights(const float* weight, int n, float* __restrict g, float* __restrict h) {
  if (!weight) return;
  for (int i = 0; i < n; ++i) {
    g[i] *= weight[i];
    h[i] *= weight[i];
  }
}

inline double sign_of(double x) { return x > 0 ? 1.0 : x < 0 ? -1.0 : 0.0; }

struct Slopes {
  double gradient, hessian;
};

void regression(const RegressionLoss& loss, const double* score, const float* label, const float* weight,
                int n, float* __restrict g, float* __restrict h) {
  const auto each_row = [&](const auto& slopes_at) {
    for (int i = 0; i < n; ++i) {
      const Slopes slopes = slopes_at(score[i], static_cast<double>(label[i]));
      g[i] = static_cast<float>(slopes.gradient);
      h[i] = static_cast<float>(slopes.hessian);
    }
    apply_weights(weight, n, g, h);
  };
  const double a = loss.parameter;
  switch (loss.kind) {
    case RegressionLoss::kL2:
      return each_row([](double s, double y) { return Slopes{s - y, 1}; });
    case RegressionLoss::kL1:
      return each_row([](double s, double y) { return Slopes{sign_of(s - y), 1}; });
    case RegressionLoss::kHuber:
      return each_row([a](double s, double y) { return Slopes{greater(lesser(s - y, a), -a), 1}; });
    case RegressionLoss::kFair:
      return each_row([a](double s, double y) {
        const double damping = a / (__builtin_fabs(s - y) + a);
        return Slopes{(s - y) * damping, damping * damping};
      });
    case RegressionLoss::kQuantile:
      return each_row([a](double s, double y) { return Slopes{s >= y ? 1 - a : -a, 1}; });
    case RegressionLoss::kMape:
      return each_row(
          [](double s, double y) { return Slopes{sign_of(s - y) / greater(__builtin_fabs(y), 1.0), 1}; });
    case RegressionLoss::kPoisson:
      return each_row([a](double s, double y) {
        const double mean = exponential(s);
        return Slopes{mean - y, mean * a};
      });
    case RegressionLoss::kGamma:
      return each_row([](double s, double y) {
        const double ratio = y * exponential(-s);
        return Slopes{1 - ratio, ratio};
      });
    case RegressionLoss::kTweedie:
      return each_row([a](double s, double y) {
        const double pull = y * exponential((1 - a) * s), push = exponential((2 - a) * s);
        return Slopes{push - pull, (2 - a) * push - (1 - a) * pull};
      });
    case RegressionLoss::kCrossEntropy:
      return each_row([](double s, double y) {
        const double odds = exponential(s), miss = 1 / (1 + odds), hit = odds * miss;
        return Slopes{(1 - y) * hit - y * miss, hit * miss};
      });
  }
}

void logistic(const LogisticLoss& loss, const double* score, const float* label, const float* weight, int n,
              float* __restrict g, float* __restrict h) {
  const LogisticLoss l = loss;
  // LightGBM rounds a class label towards zero.
  const int k = l.positive_label;
  const float above = k < 0 ? 0 : k == 0 ? -1 : __builtin_nextafterf(k, 0);
  const float below = k < 0 ? __builtin_inff() : k + 1;
  for (int i = 0; i < n; ++i) {
    const bool positive = (label[i] > above) & (label[i] < below);
    const float slope = positive ? l.sigmoid : -l.sigmoid;
    const float odds = exponential(slope * static_cast<float>(score[i]));
    const float miss = 1 / (1 + odds);
    const float pull = slope * miss * (positive ? l.positive_weight : l.negative_weight);
    g[i] = -pull;
    h[i] = pull * slope * (odds * miss);
  }
  apply_weights(weight, n, g, h);
}

// Each row's highest score, and the first class that has it.
inline void find_leaders(int classes, size_t stride, const double* score, int n, double* __restrict top,
                         double* __restrict leader) {
  for (int i = 0; i < n; ++i) top[i] = score[i], leader[i] = 0;
  for (int k = 1; k < classes; ++k) {
    const double *own = score + k * stride, number = k;
    for (int i = 0; i < n; ++i) {
      const double before = top[i], earlier = leader[i];
      leader[i] = greater(earlier, own[i] > before ? number : 0);  // a plain choice becomes a masked store
      top[i] = greater(before, own[i]);
    }
  }
}

inline int count_agreeing(const double* leader, const float* label, int n) {
  int count = 0;
  for (int i = 0; i < n; ++i)
    count += (label[i] < leader[i] + 1) & ((label[i] >= leader[i]) | (leader[i] == 0));
  return count;
}

int softmax(int classes, size_t stride, const double* score, const float* label, const float* weight, int n,
            float* __restrict g, float* __restrict h) {
  alignas(64) double top[kBlockRows], leader[kBlockRows];
  // 1 - p cancels for the leading class, so its complement is summed apart: `rest` leaves out that term of 1.
  alignas(64) float rest[kBlockRows], inverse[kBlockRows];
  alignas(64) int first[kBlockRows];
  find_leaders(classes, stride, score, n, top, leader);
  for (int i = 0; i < n; ++i) rest[i] = 0, first[i] = static_cast<int>(leader[i]);
  for (int k = 0; k < classes; ++k) {
    const double* own = score + k * stride;
    float* gk = g + k * stride;
    for (int i = 0; i < n; i += 8) prefetch_beyond(own + i, n * sizeof *score);
    for (int i = 0; i < n; ++i) {
      gk[i] = exponential(static_cast<float>(own[i] - top[i]));
      rest[i] += first[i] == k ? 0 : gk[i];
    }
  }
  for (int i = 0; i < n; ++i) inverse[i] = 1 / (1 + rest[i]);
  const float factor = classes / (classes - 1.f);
  for (int k = 0; k < classes; ++k) {
    float* __restrict gk = g + k * stride, * __restrict hk = h + k * stride;
    for (int i = 0; i < n; i += 16)
      prefetch_beyond(gk + i, n * sizeof *g), prefetch_beyond(hk + i, n * sizeof *h);
    for (int i = 0; i < n; ++i) {
      const float p = gk[i] * inverse[i], others = ((1 - gk[i]) + rest[i]) * inverse[i];
      gk[i] = static_cast<int>(label[i]) == k ? -others : p;
      hk[i] = factor * p * others;
    }
    apply_weights(weight, n, gk, hk);
  }
  return count_agreeing(leader, label, n);
}

int count_correct(int classes, size_t stride, const double* score, const float* label, int n) {
  if (classes == 1) {
    int correct = 0;
    for (int i = 0; i < n; ++i) correct += (static_cast<float>(score[i]) > 0) == (label[i] > 0);
    return correct;
  }
  alignas(64) double top[kBlockRows], leader[kBlockRows];
  find_leaders(classes, stride, score, n, top, leader);
  return count_agreeing(leader, label, n);
}

}  // namespace

template <>
LossKernels compiled_table<LossKernels, KERNEL_SET>() {
  return {regression, logistic, softmax, count_correct};
}

}  // namespace adagbdt
