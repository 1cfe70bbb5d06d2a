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

// Asks for the n values after these. They need not begin a cache line, so they may end in one more.
template <typename T>
[[gnu::always_inline]] inline void fetch_next(const T* values, int n) {
  for (int i = 0; i < n; i += 64 / sizeof(T)) prefetch_beyond(values + i, n * sizeof(T) + 64);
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

// Here and in softmax, the work on a run of rows is cut into short loops. In one long chain of dependent
// steps, too few rows would be under way at once.
int logistic(const LogisticLoss& loss, const double* score, const float* label, const float* weight, int n,
             float* __restrict g, float* __restrict h) {
  // LightGBM rounds a class label towards zero.
  const int k = loss.positive_label;
  const float above = k < 0 ? 0 : k == 0 ? -1 : __builtin_nextafterf(k, 0);
  const float below = k < 0 ? __builtin_inff() : k + 1;
  const float slope = loss.sigmoid;
  const float up = -slope * loss.positive_weight, down = slope * loss.negative_weight;
  alignas(64) float odds[kLossRows], pull[kLossRows];
  int correct = 0;
  for (int i = 0; i < n; ++i) {
    const bool positive = (label[i] > above) & (label[i] < below);
    const auto own = static_cast<float>(score[i]);
    correct += (own > 0) == positive;
    odds[i] = own * (positive ? slope : -slope);
    pull[i] = positive ? up : down;
  }
  for (int i = 0; i < n; ++i) odds[i] = exponential(odds[i]);
  for (int i = 0; i < n; ++i) {
    const float miss = 1 / (1 + odds[i]);
    g[i] = pull[i] * miss;
    h[i] = __builtin_fabsf(g[i]) * slope * (odds[i] * miss);
  }
  apply_weights(weight, n, g, h);
  return correct;
}

// Gives each score less the highest of its row, and the first class that has that one.
inline void find_leaders(int classes, size_t stride, const double* score, int n, float* __restrict behind,
                         size_t behind_stride, int* __restrict leader) {
  alignas(64) double top[kLossRows];
  for (int i = 0; i < n; ++i) top[i] = score[i], leader[i] = 0;
  for (int k = 1; k < classes; ++k) {
    for (int i = 0; i < n; ++i) top[i] = greater(score[k * stride + i], top[i]);
  }
  for (int k = classes - 1; k >= 0; --k) {
    for (int i = 0; i < n; ++i) {
      const auto lag = behind[k * behind_stride + i] = static_cast<float>(score[k * stride + i] - top[i]);
      leader[i] ^= (leader[i] ^ k) & -(lag == 0);  // a plain choice becomes a masked store
    }
  }
}

inline int count_agreeing(const int* leader, const float* label, int n) {
  int count = 0;
  for (int i = 0; i < n; ++i)
    count += (label[i] < leader[i] + 1) & ((label[i] >= leader[i]) | (leader[i] == 0));
  return count;
}

int softmax(int classes, size_t stride, const double* score, const float* label, const float* weight, int n,
            float* __restrict g, float* __restrict h) {
  // 1 - p cancels for the leading class, so its complement is summed apart: `rest` leaves out that term of 1.
  alignas(64) float rest[kLossRows], inverse[kLossRows];
  alignas(64) int leader[kLossRows], truth[kLossRows];
  find_leaders(classes, stride, score, n, g, stride, leader);
  for (int i = 0; i < n; ++i) rest[i] = 0, truth[i] = static_cast<int>(label[i]);
  for (int k = 0; k < classes; ++k) {
    float* gk = g + k * stride;
    fetch_next(score + k * stride, n);
    for (int i = 0; i < n; ++i) {
      gk[i] = exponential(gk[i]);
      rest[i] += leader[i] == k ? 0 : gk[i];
    }
  }
  for (int i = 0; i < n; ++i) inverse[i] = 1 / (1 + rest[i]);
  const float factor = classes / (classes - 1.f);
  for (int k = 0; k < classes; ++k) {
    float* __restrict gk = g + k * stride, * __restrict hk = h + k * stride;
    fetch_next(gk, n), fetch_next(hk, n);
    for (int i = 0; i < n; ++i) {
      const float p = gk[i] * inverse[i], others = ((1 - gk[i]) + rest[i]) * inverse[i];
      gk[i] = truth[i] == k ? -others : p;
      hk[i] = factor * p * others;
    }
    apply_weights(weight, n, gk, hk);
  }
  return count_agreeing(leader, label, n);
}

int count_correct(int classes, size_t stride, const double* score, const float* label, int n) {
  alignas(64) float unused[kLossRows];
  alignas(64) int leader[kLossRows];
  find_leaders(classes, stride, score, n, unused, 0, leader);
  return count_agreeing(leader, label, n);
}

}  // namespace

template <>
LossKernels compiled_table<LossKernels, KERNEL_SET>() {
  return {regression, logistic, softmax, count_correct};
}

}  // namespace adagbdt
