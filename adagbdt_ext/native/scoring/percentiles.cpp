#include "scoring/percentiles.h"

#include <cmath>

#include "kernels/flags.h"
#include "kernels/residuals.h"

namespace adagbdt {
namespace {

using Candidate = Percentiles::Candidate;

// Any positive value gives the same percentiles. A typical one gives few candidates.
float typical_size(const Residuals& residuals) {
  constexpr int kLooks = 63;
  const int64_t rows = residuals.targets.rows;
  std::vector<double> sizes;
  for (int look = 0; look < kLooks; ++look) {
    const int64_t row = look * rows / kLooks;
    const double size = std::abs(residuals.targets.label[row] - residuals.score[row]);
    if (size > 0) sizes.push_back(size);
  }
  if (sizes.empty()) return 1;
  std::nth_element(sizes.begin(), sizes.begin() + sizes.size() / 2, sizes.end());
  return static_cast<float>(std::clamp(sizes[sizes.size() / 2], 1e-30, 1e30));
}

int power_of_two_within(int64_t wanted, int most) {
  int power = 1;
  while (power < most && 2 * power <= wanted) power *= 2;
  return power;
}

// The sizes whose rows a leaf collects.
struct Window {
  int first, last;
  double below, total;  // the weight of smaller sizes, and of all
};

// LightGBM counts down from the largest residual, and interpolates between two neighbours.
struct Ranks {
  Ranks(double alpha, int rows) {
    const double from_top = (rows - 1) * (1 - alpha);
    upper = rows - 1 - static_cast<int>(from_top);
    lower = std::max(0, upper - 1);
    descent = from_top - static_cast<int>(from_top);
  }
  int lower, upper;  // from the smallest
  double descent;
};

Window window_of(const double* weights, int sizes, double alpha, bool weighted) {
  const double total = std::accumulate(weights, weights + sizes, 0.0);
  const auto size_at = [&](double weight_below) {
    int size = 0;
    for (double sum = weights[0]; sum <= weight_below && size < sizes - 1;) sum += weights[++size];
    return size;
  };
  int first, last;
  if (weighted) {  // the rows on both sides count too, and may weigh nothing
    first = last = size_at(alpha * total);
    while (first > 0 && weights[--first] == 0) continue;
    while (last < sizes - 1 && weights[++last] == 0) continue;
  } else {
    const Ranks ranks(alpha, static_cast<int>(total));
    first = size_at(ranks.lower), last = size_at(ranks.upper);
  }
  return {first, last, std::accumulate(weights, weights + first, 0.0), total};
}

double pick(std::vector<Candidate>& rows, const Window& window, double alpha) {
  const auto smaller = [](const Candidate& a, const Candidate& b) { return a.residual < b.residual; };
  const Ranks ranks(alpha, static_cast<int>(window.total));
  const auto upper = rows.begin() + (ranks.upper - static_cast<int>(window.below));
  std::nth_element(rows.begin(), upper, rows.end(), smaller);
  if (ranks.lower == ranks.upper) return upper->residual;
  const double lower = std::max_element(rows.begin(), upper, smaller)->residual;
  return upper->residual - (upper->residual - lower) * ranks.descent;
}

double pick_weighted(std::vector<Candidate>& rows, const Window& window, double alpha, bool by_next_weight) {
  const auto smaller = [](const Candidate& a, const Candidate& b) {
    return a.residual < b.residual || (a.residual == b.residual && a.row < b.row);
  };
  // Halves the rows until one is left: the first at which the running weight passes the threshold.
  const double threshold = alpha * window.total;
  double below = window.below;
  auto found = rows.begin();
  for (auto end = rows.end(); end - found > 1;) {
    const auto middle = found + (end - found) / 2;
    std::nth_element(found, middle, end, smaller);
    const double reached = std::accumulate(found, middle, below,
                                           [](double sum, const Candidate& row) { return sum + row.weight; });
    if (reached > threshold) {
      end = middle;
    } else {
      found = middle, below = reached;
    }
  }
  if (found == rows.begin() || found + 1 == rows.end()) return found->residual;
  const double previous = std::max_element(rows.begin(), found, smaller)->residual;
  if (by_next_weight) {
    const double next = std::min_element(found + 1, rows.end(), smaller)->weight;
    if (next < 1) return found->residual;
    return previous + (threshold - below - found->weight) / next * (found->residual - previous);
  }
  if (found->weight < 1) return previous;
  return previous + (threshold - below) / found->weight * (found->residual - previous);
}

}  // namespace

template <typename Leaf>
std::vector<std::optional<double>> Percentiles::find(double alpha, const Residuals& residuals,
                                                     const Leaf* leaf_of, int leaves, int threads) {
  const float *label = residuals.targets.label, *weight = residuals.targets.weight;
  const int rows = residuals.targets.rows;
  const auto in_bag = [bag = residuals.bag](unsigned row) { return !bag || (bag[row / 64] >> row % 64 & 1); };
  // The tables stay small beside the rows. Stripes do not depend on the thread count, so sums do not.
  constexpr int kMostStripes = 64, kLeastRowsPerCell = 4, kLeastCellsPerLeaf = 32;
  const int sizes = power_of_two_within(rows / leaves / kLeastCellsPerLeaf, kResidualSizes),
            cells = leaves * sizes;
  const int stripes = power_of_two_within(
      rows / leaves / std::max(sizes, kLeastCellsPerLeaf) / kLeastRowsPerCell, kMostStripes);
  const auto for_stripes = [&](const auto& body) {
    for_blocks(threads, rows, body, ceil_div(rows, stripes));
  };
  const auto for_runs = [](Block stripe, const auto& body) {
    for (int done = 0; done < stripe.size; done += kBlockRows)
      body(stripe.begin + done, std::min(kBlockRows, stripe.size - done));
  };

  const float typical = typical_size(residuals);
  uint8_t* size_of = sizes_.reserve(rows);
  double* weights = weights_.reserve(static_cast<size_t>(stripes) * cells);
  for_stripes([&](Block stripe, int) {
    double* own = weights + static_cast<size_t>(stripe.index) * cells;
    std::fill_n(own, cells, 0);
    for_runs(stripe, [&](int first, int n) {
      residual_kernels().grade(label + first, residuals.score + first, n, typical, sizes, size_of + first);
      const auto count = [&](const auto& weight_of) {
        for (int row = first; row < first + n; ++row)
          own[leaf_of[row] * sizes + size_of[row]] += weight_of(row);
      };
      if (!weight && !residuals.bag) return count([](int) { return 1; });
      count([&](int row) { return in_bag(row) * (weight ? weight[row] : 1); });
    });
  });

  std::vector<Window> windows(leaves);
  std::vector<uint8_t> wanted(cells);
  constexpr int kLeavesPerTask = 8;
  const auto aim = [&](Block some, int) {
    for (int leaf = some.begin; leaf < some.begin + some.size; ++leaf) {
      double* sums = weights + leaf * sizes;
      for (size_t stripe = 1; stripe < static_cast<size_t>(stripes); ++stripe) {
        for (int size = 0; size < sizes; ++size) sums[size] += sums[stripe * cells + size];
      }
      const Window& window = windows[leaf] = window_of(sums, sizes, alpha, weight);
      std::fill_n(&wanted[leaf * sizes + window.first], window.last - window.first + 1, 1);
    }
  };
  for_blocks(threads, leaves, aim, kLeavesPerTask);

  candidates_.resize(stripes * leaves);
  for_stripes([&](Block stripe, int) {
    std::vector<Candidate>* own = &candidates_[stripe.index * leaves];
    for (int leaf = 0; leaf < leaves; ++leaf) own[leaf].clear();
    for_runs(stripe, [&, wanted = wanted.data(), sizes](int first, int n) {
      FlaggedRows found;
      const Leaf* leaf = leaf_of + first;
      const uint8_t* size = size_of + first;
      for (int i = 0; i < n; ++i) found.flag[i] = wanted[leaf[i] * sizes + size[i]];
      for (int i = 0, count = flag_kernels().list(&found, n); i < count; ++i) {
        const int row = first + found.row[i];
        if (in_bag(row))
          own[leaf_of[row]].push_back({label[row] - residuals.score[row], weight ? weight[row] : 1, row});
      }
    });
  });

  std::vector<std::optional<double>> values(leaves);
  for_tasks(threads, leaves, [&](int leaf, int) {
    std::vector<Candidate> own;
    for (int stripe = 0; stripe < stripes; ++stripe) {
      const std::vector<Candidate>& part = candidates_[stripe * leaves + leaf];
      own.insert(own.end(), part.begin(), part.end());
    }
    if (own.empty()) return;
    values[leaf] = weight ? pick_weighted(own, windows[leaf], alpha, residuals.by_next_weight)
                          : pick(own, windows[leaf], alpha);
  });
  return values;
}

double percentile_of_labels(double alpha, const Targets& targets, int threads, bool by_next_weight) {
  // Every row's score and leaf. Pages that are never written cost no memory.
  const std::unique_ptr<void, void (*)(void*)> zeros(std::calloc(targets.rows, sizeof(double)), std::free);
  if (!zeros) throw std::bad_alloc();
  const Residuals labels{targets, static_cast<const double*>(zeros.get()), nullptr, by_next_weight};
  return Percentiles().find(alpha, labels, static_cast<const uint8_t*>(zeros.get()), 1, threads)[0].value_or(
      0);
}

using Values = std::vector<std::optional<double>>;
template Values Percentiles::find(double, const Residuals&, const uint8_t*, int, int);
template Values Percentiles::find(double, const Residuals&, const uint16_t*, int, int);

}  // namespace adagbdt
