#include "sampling/lottery.h"

#include <cmath>

#include "support/random.h"

namespace adagbdt {
namespace {

// No row's chance falls below this share of the mean. That bounds the weights, so that rows with no
// gradient left still count towards the leaf minimums.
constexpr double kLeastShare = 0.1;

// Evenly spread rows that stand in for all rows while the rate is searched.
class Probe {
 public:
  Probe(RowSampling sampling, const Demand& demand, const Gradients& gradients, uint64_t key,
        const AllReduce& all_reduce, int threads)
      : all_reduce_(all_reduce) {
    constexpr int kLeastRows = 4096, kLongestStride = 256, kRun = 1024;
    const int n = std::min(gradients.rows, std::max(kLeastRows, gradients.rows / kLongestStride));
    stands_for_ = static_cast<double>(gradients.rows) / n;
    size_.resize(n);
    squared_.resize(n);
    std::vector<uint8_t> counts(n);
    std::vector<double> partial(ceil_div(n, kRun));
    const auto read = [&](Block block, int) {
      const int end = block.begin + block.size;
      int rows[kRun];
      for (int i = block.begin; i < end; ++i) {
        // A random place within each stride: data may repeat with any period.
        const double jitter = n < gradients.rows ? unit_interval(ticket(key, i)) : 0;
        rows[i - block.begin] = std::min(gradients.rows - 1, static_cast<int>((i + jitter) * stands_for_));
      }
      for (int i = 0; i < block.size; ++i)
        __builtin_prefetch(gradients.g + rows[i], 0, 2), __builtin_prefetch(gradients.h + rows[i], 0, 2);
      double sum = 0;
      for (int i = block.begin; i < end; ++i) {
        const int row = rows[i - block.begin];
        const double g = gradients.g[row], h = gradients.h[row] * demand.leaf_value;
        counts[i] = gradients.in_bag(row);
        sum += size_[i] = static_cast<float>(counts[i] * std::sqrt(g * g + h * h));
      }
      partial[block.index] = sum;
    };
    for_blocks(threads, n, read, kRun);
    std::vector<double> total{0};
    for (const double sum : partial) total[0] += sum * stands_for_;
    all_reduce(total);
    mean_size_ = total[0] / demand.total_rows;
    if (!usable()) return;
    const auto inverse = static_cast<float>(1 / mean_size_);

    int kept = 0;
    for (int i = 0; i < n; kept += counts[i++]) {
      const float size = size_[i] * inverse;
      size_[kept] = sampling == RowSampling::kUniform ? 1 : std::max<float>(kLeastShare, size);
      squared_[kept] = size * size;
    }
    size_.resize(kept);
  }

  // False when the gradients are zero, not finite, or too near the limits of a float to be scaled.
  bool usable() const { return mean_size_ > 1e-25 && mean_size_ < 1e25; }
  double mean_size() const { return mean_size_; }

  // The expected rows and the added variance when a row of the mean size is drawn with chance `rate`.
  std::vector<double> at(double rate) const {
    const ProbeSums sums = draw_kernels().probe(size_.data(), squared_.data(), static_cast<int>(size_.size()),
                                                static_cast<float>(rate));
    std::vector<double> totals{sums.rows * stands_for_,
                               sums.variance * stands_for_ * mean_size_ * mean_size_};
    all_reduce_(totals);
    return totals;
  }

 private:
  const AllReduce& all_reduce_;
  std::vector<float> size_, squared_;
  double stands_for_, mean_size_;
};

double least_rate(const Probe& probe, const Demand& demand) {
  constexpr int kHalvings = 12;  // leaves the rate within 0.5% at any table size
  double low = 0.5 * demand.least_rows / demand.total_rows, high = 1 / kLeastShare;
  for (int i = 0; i < kHalvings; ++i) {
    const double rate = std::sqrt(low * high);
    const std::vector<double> totals = probe.at(rate);
    (totals[0] >= demand.least_rows && totals[1] <= demand.most_variance ? high : low) = rate;
  }
  return high;
}

// The `wanted`-th smallest ticket. Only the tickets in a narrow band around its expected value are kept.
uint32_t last_winning_ticket(uint64_t key, int rows, int wanted, int threads) {
  for (double margin = 4 * std::sqrt(wanted) + 4;; margin *= 2) {
    const auto ticket_at = [&](double rank) {
      return static_cast<uint32_t>(std::clamp(rank / rows, 0.0, 1.0) * UINT32_MAX);
    };
    const uint32_t low = ticket_at(wanted - margin), high = ticket_at(wanted + margin);
    std::vector<std::vector<uint32_t>> bands(threads);
    std::vector<int> counts(threads);
    for_blocks(threads, rows, [&](Block block, int thread) {
      int below = 0;
      for (int row = block.begin; row < block.begin + block.size; ++row) {
        const uint32_t number = ticket(key, row);
        below += number < low;
        if (number - low <= high - low) bands[thread].push_back(number);
      }
      counts[thread] += below;
    });
    std::vector<uint32_t> band;
    int rank = wanted - 1;
    for (int thread = 0; thread < threads; ++thread) {
      band.insert(band.end(), bands[thread].begin(), bands[thread].end());
      rank -= counts[thread];
    }
    if (rank < 0 || rank >= static_cast<int>(band.size())) continue;
    std::nth_element(band.begin(), band.begin() + rank, band.end());
    return band[rank];
  }
}

Lottery uniform_lottery(double share, int rows, uint64_t key, int threads) {
  const int wanted = std::max(1, static_cast<int>(std::lround(share * rows)));
  Lottery lottery{key};
  lottery.last_ticket = last_winning_ticket(key, rows, wanted, threads);
  // Below 1 even if this worker's few rows all win: whether to sample is a choice that workers share.
  lottery.least = std::min(static_cast<float>(wanted) / rows, std::nextafter(1.f, 0.f));
  return lottery;
}

}  // namespace

Lottery plan_lottery(RowSampling sampling, const Demand& demand, const Gradients& gradients, uint64_t key,
                     const AllReduce& all_reduce, int threads) {
  const Lottery all_rows{key};
  const double too_many = demand.all_rows_above * demand.total_rows;
  if (demand.least_rows >= too_many || !(demand.most_variance > 0)) return all_rows;
  const bool uniform = sampling == RowSampling::kUniform;
  if (uniform && std::isinf(demand.most_variance)) {
    return uniform_lottery(demand.least_rows / demand.total_rows, gradients.rows, key, threads);
  }
  const Probe probe(sampling, demand, gradients, derive_key(key, 0), all_reduce, threads);
  if (!probe.usable()) return all_rows;
  const double rate = least_rate(probe, demand);
  if (probe.at(rate)[0] >= too_many) return all_rows;
  if (uniform) return uniform_lottery(rate, gradients.rows, key, threads);
  Lottery lottery{key, false};
  lottery.per_gradient = static_cast<float>(rate / probe.mean_size());
  lottery.per_hessian = static_cast<float>(std::min(1e38, rate / probe.mean_size() * demand.leaf_value));
  lottery.least = static_cast<float>(rate * kLeastShare);
  return lottery;
}

}  // namespace adagbdt
