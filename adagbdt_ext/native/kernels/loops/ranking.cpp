#include "kernels/ranking.h"

#include "kernels/loops/elementary.h"

namespace adagbdt {
namespace {

// A row's place is the number of rows ahead of it, which takes no branch to count.
void order(const double* score, int n, int* rows) {
  using Doubles = Vector<double>;
  using Counts = decltype(Doubles{} < 0);
  constexpr int kLanes = kLanesOf<double>, kVectors = 2, kGroup = kLanes * kVectors;
  alignas(64) double padded[kMostCountedRows + kGroup];
  store(padded + n, Doubles{}), store(padded + n + kLanes, Doubles{});
  std::memcpy(padded, score, n * sizeof *score);
  for (int first = 0; first < n; first += kGroup) {
    const int end = lesser(n, first + kGroup);
    Counts ahead[kVectors] = {};
    const auto count = [&](int from, int to, const auto& is_ahead) {
      for (int other = from; other < to; ++other) {
        for (int v = 0; v < kVectors; ++v) {
          const int row = first + v * kLanes;
          ahead[v] = is_ahead(other, row, load<Doubles>(padded + row)) ? ahead[v] + 1 : ahead[v];
        }
      }
    };
    count(0, first, [&](int other, int, Doubles own) { return score[other] >= own; });
    count(first, end, [&](int other, int row, Doubles own) {
      return (score[other] > own) | ((score[other] == own) & (lane_numbers<int64_t>() > other - row));
    });
    count(end, n, [&](int other, int, Doubles own) { return score[other] > own; });
    int64_t places[kGroup];
    for (int v = 0; v < kVectors; ++v) store(places + v * kLanes, ahead[v]);
    for (int row = first; row < end; ++row) rows[places[row - first]] = row;
  }
}

float pull_pairs(const RankedRows& rows) {
  using Floats = Vector<float>;
  constexpr int kLanes = kLanesOf<float>;
  const RankedRows r = rows;
  const int padded = (r.size + kLanes - 1) / kLanes * kLanes;
  // One exponential a row serves all its pairs.
  for (int i = 0; i < padded; ++i) r.odds[i] = exponential(r.sigmoid * r.score[i]);
  for (int i = 0; i < padded; i += kLanes) store(r.g + i, Floats{}), store(r.h + i, Floats{});
  const Floats zero{}, lanes = lane_numbers<float>();
  Floats total{};
  for (int i = 0; i < r.top; ++i) {
    const float score = r.score[i], label = r.label[i], gain = r.gain[i], odds = r.odds[i];
    const float discount = r.discount[i];
    Floats own_g{}, own_h{};
    for (int j = i / kLanes * kLanes; j < padded; j += kLanes) {
      const auto better = label > load<Floats>(r.label + j);
      const Floats other_odds = load<Floats>(r.odds + j), share = 1 / (odds + other_odds);
      // Discounts fall with the place, so this is zero for row i and those ahead of it.
      const Floats drop = greater(discount - load<Floats>(r.discount + j), zero);
      Floats stake = lanes < static_cast<float>(r.size - j) ? (gain - load<Floats>(r.gain + j)) * drop : zero;
      if (r.damped) stake /= 0.01f + greater(score - load<Floats>(r.score + j), zero);
      const Floats ahead = odds * share, behind = other_odds * share;
      const Floats push = stake * (better ? behind : ahead);  // down on row j, and up on row i
      const Floats curve = (better ? stake : -stake) * ahead * behind;
      store(r.g + j, load<Floats>(r.g + j) + push);
      store(r.h + j, load<Floats>(r.h + j) + curve);
      own_g -= push;
      own_h += curve;
      total += better ? push : -push;
    }
    const int j = i / kLanes * kLanes;
    const auto own =
        lanes == static_cast<float>(i - j);  // whole vectors, which later loads need not wait for
    store(r.g + j, load<Floats>(r.g + j) + (own ? splat(sum_of_lanes(own_g)) : zero));
    store(r.h + j, load<Floats>(r.h + j) + (own ? splat(sum_of_lanes(own_h)) : zero));
  }
  return sum_of_lanes(total);
}

// The cross-entropy between the softmax of the scores and the shares of 2^label less a random number. The
// gradient is multiplied by the first three terms of a series for the inverse of the full hessian.
void xendcg(const double* score, const float* label, int n, double* room, float* __restrict g,
            float* __restrict h) {
  double* __restrict term = room, * __restrict chance = room + n, * __restrict gradient = chance + n;
  double top = score[0];
#pragma omp simd reduction(max : top)
  for (int i = 0; i < n; ++i) top = greater(top, score[i]);
  for (int i = 0; i < n; ++i) {
    chance[i] = exponential(score[i] - top);
    const int64_t grade = static_cast<int>(greater(lesser(label[i], 1000.f), -1000.f));
    term[i] = bit_cast<double>((grade + 1023) << 52) - term[i];
  }
  const double per_chance = 1 / sum_of(chance, n), per_gain = 1 / greater<double>(1e-15f, sum_of(term, n));
  for (int i = 0; i < n; ++i) {
    chance[i] *= per_chance;
    gradient[i] = chance[i] - term[i] * per_gain;
    term[i] = gradient[i] / (1 - chance[i]);
  }
  const double first = sum_of(term, n);
  for (int i = 0; i < n; ++i) {
    const double correction = chance[i] * (first - term[i]);
    gradient[i] += correction;
    term[i] = correction / (1 - chance[i]);
  }
  const double second = sum_of(term, n);
  for (int i = 0; i < n; ++i) {
    g[i] = static_cast<float>(gradient[i] + chance[i] * (second - term[i]));
    h[i] = static_cast<float>(chance[i] * (1 - chance[i]));
  }
}

}  // namespace

template <>
RankingKernels compiled_table<RankingKernels, KERNEL_SET>() {
  return {order, pull_pairs, xendcg};
}

}  // namespace adagbdt
