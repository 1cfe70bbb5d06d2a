// The classification losses, which spend their time in exp().
#include "kernels/losses.h"

#include <initializer_list>

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

// exp(x) to float precision, as 2^k * exp(r) with |r| <= ln(2) / 2. NaN stays NaN.
inline float exponential(float x) {
  constexpr float kLimit = 80;           // keeps the result and its inverse normal
  constexpr float kRounder = 0x1.8p23f;  // adding it leaves round(x) in the low bits
  x = greater(lesser(x, kLimit), -kLimit);
  const float shifted = x * 1.44269504f + kRounder;
  const float k = shifted - kRounder;
  const float r = (x - k * 0.693359375f) + k * 2.12194440e-4f;  // ln 2 in two parts
  float series = 1.f / 5040;
  for (const float term : {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2, 1.f, 1.f})
    series = series * r + term;
  return series * bit_cast<float>((bit_cast<uint32_t>(shifted) + 127) << 23);
}

inline void apply_weights(const float* weight, int n, float* __restrict g, float* __restrict h) {
  if (!weight) return;
  for (int i = 0; i < n; ++i) {
    g[i] *= weight[i];
    h[i] *= weight[i];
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

void softmax(int classes, size_t stride, const double* score, const float* label, const float* weight, int n,
             float* __restrict g, float* __restrict h) {
  double top[kBlockRows];
  // 1 - p cancels for the leading class, so its complement is summed apart: `rest` leaves out terms of 1.
  float rest[kBlockRows], ones[kBlockRows];
  for (int i = 0; i < n; ++i) top[i] = score[i], rest[i] = 0, ones[i] = 0;
  for (int k = 1; k < classes; ++k) {
    for (int i = 0; i < n; ++i) top[i] = greater(top[i], score[k * stride + i]);
  }
  for (int k = 0; k < classes; ++k) {
    for (int i = 0; i < n; i += 8) prefetch_beyond(score + k * stride + i, n * sizeof *score);
    for (int i = 0; i < n; ++i) {
      const float term = exponential(static_cast<float>(score[k * stride + i] - top[i]));
      g[k * stride + i] = term;
      rest[i] += term == 1 ? 0 : term;
      ones[i] += term == 1 ? 1.f : 0.f;
    }
  }
  const float factor = classes / (classes - 1.f);
  for (int k = 0; k < classes; ++k) {
    float* __restrict gk = g + k * stride, * __restrict hk = h + k * stride;
    for (int i = 0; i < n; i += 16)
      prefetch_beyond(gk + i, n * sizeof *g), prefetch_beyond(hk + i, n * sizeof *h);
    for (int i = 0; i < n; ++i) {
      const float inverse = 1 / (ones[i] + rest[i]);
      const float p = gk[i] * inverse, others = ((ones[i] - gk[i]) + rest[i]) * inverse;
      gk[i] = static_cast<int>(label[i]) == k ? -others : p;
      hk[i] = factor * p * others;
    }
    apply_weights(weight, n, gk, hk);
  }
}

int count_correct(int classes, size_t stride, const double* score, const float* label, int n) {
  int correct = 0;
  if (classes == 1) {
    for (int i = 0; i < n; ++i) correct += (static_cast<float>(score[i]) > 0) == (label[i] > 0);
    return correct;
  }
  float top[kBlockRows];
  int winner[kBlockRows];
  for (int i = 0; i < n; ++i) top[i] = static_cast<float>(score[i]), winner[i] = 0;
  for (int k = 1; k < classes; ++k) {
    for (int i = 0; i < n; ++i) {
      const auto value = static_cast<float>(score[k * stride + i]);
      winner[i] = value > top[i] ? k : winner[i];
      top[i] = greater(top[i], value);
    }
  }
  for (int i = 0; i < n; ++i) correct += winner[i] == static_cast<int>(label[i]);
  return correct;
}

}  // namespace

template <>
LossKernels compiled_table<LossKernels, KERNEL_SET>() {
  return {logistic, softmax, count_correct};
}

}  // namespace adagbdt
