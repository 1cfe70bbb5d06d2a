#include "scoring/queries.h"

#include <cmath>

#include "kernels/ranking.h"

namespace adagbdt {
namespace {

// Runs of about a block of rows. They differ in cost, and do not depend on the thread count.
struct Runs {
  explicit Runs(const Queries& queries)
      : length(ceil_div(int64_t{queries.count} * kBlockRows / 2, std::max(1, queries.starts[queries.count]))),
        count(ceil_div(queries.count, length)) {}
  int length, count;
};

// False if a score is NaN.
bool order_by_score(const double* score, int size, std::vector<int>* rows) {
  bool unordered = false;
  for (int i = 0; i < size; ++i) unordered |= std::isnan(score[i]);
  if (unordered) return false;
  rows->resize(size);
  if (size <= kMostCountedRows) {
    ranking_kernels().order(score, size, rows->data());
  } else {
    std::iota(rows->begin(), rows->end(), 0);
    std::stable_sort(rows->begin(), rows->end(), [score](int a, int b) { return score[a] > score[b]; });
  }
  return true;
}

// One thread's room for a query at a time.
class alignas(64) PairPuller {
 public:
  // False if the query is left undone.
  bool differentiate(const Lambdarank& loss, double inverse_best_dcg, const float* label, const double* score,
                     int size, float* g, float* h) {
    constexpr double kWidestSpread = 80;
    if (!order_by_score(score, size, &rows_)) return false;
    const double best = score[rows_.front()], spread = best - score[rows_.back()];
    if (!(spread * loss.sigmoid <= kWidestSpread)) return false;
    make_room(size);
    for (int place = 0; place < size; ++place) {
      const int row = rows_[place];
      score_[place] = static_cast<float>(score[row] - best + spread / 2);
      label_[place] = label[row];
      gain_[place] = static_cast<float>(loss.gains[static_cast<int>(label[row])]);
    }
    const float pulls = ranking_kernels().pull_pairs(
        {size, std::min(size - 1, loss.truncation), static_cast<float>(loss.sigmoid),
         loss.normalised && spread > 0, score_.data(), label_.data(), gain_.data(), discount_.data(),
         odds_.data(), g_.data(), h_.data()});
    double scale = loss.sigmoid * inverse_best_dcg;
    if (const double total = 2 * scale * pulls; loss.normalised && total > 0)
      scale *= std::log2(1 + total) / total;
    const auto g_scale = static_cast<float>(scale), h_scale = static_cast<float>(scale * loss.sigmoid);
    for (int place = 0; place < size; ++place) {
      g[rows_[place]] = g_[place] * g_scale;
      h[rows_[place]] = h_[place] * h_scale;
    }
    return true;
  }

 private:
  void make_room(int size) {
    const size_t room = size + RankedRows::kOverrun;
    if (room <= discount_.size()) return;
    for (std::vector<float>* values : {&score_, &label_, &gain_, &odds_, &g_, &h_}) values->resize(room);
    while (discount_.size() < room)
      discount_.push_back(static_cast<float>(1 / std::log2(2.0 + discount_.size())));
  }

  std::vector<int> rows_;
  std::vector<float> score_, label_, gain_, discount_, odds_, g_, h_;  // by place
};

}  // namespace

void lambdarank_gradients(const Lambdarank& loss, const Queries& queries, const Targets& targets,
                          const double* score, float* g, float* h, int threads) {
  const Runs runs(queries);
  std::vector<PairPuller> pullers(threads);
  for_tasks(threads, runs.count, [&](int run, int thread) {
    const int first = run * runs.length, last = std::min(queries.count, first + runs.length);
    for (int query = first; query < last; ++query) {
      const int at = queries.starts[query], size = queries.starts[query + 1] - at;
      if (size > 0 && !pullers[thread].differentiate(loss, loss.inverse_best_dcg[query], targets.label + at,
                                                     score + at, size, g + at, h + at))
        loss.otherwise(query, score + at, g + at, h + at);
    }
    if (!targets.weight) return;
    for (int row = queries.starts[first]; row < queries.starts[last]; ++row) {
      g[row] *= targets.weight[row];
      h[row] *= targets.weight[row];
    }
  });
}

std::optional<std::vector<double>> sum_over_queries(const QueryMetric& metric, int cutoffs,
                                                    const Queries& queries, const float* label,
                                                    const double* score, int threads) {
  const Runs runs(queries);
  std::vector<std::vector<double>> by_run(runs.count);
  for_tasks(threads, runs.count, [&](int run, int) {
    std::vector<int> rows;
    std::vector<float> ranked;
    std::vector<double> sums(cutoffs);
    for (int query = run * runs.length; query < std::min(queries.count, (run + 1) * runs.length); ++query) {
      const int at = queries.starts[query], size = queries.starts[query + 1] - at;
      if (!order_by_score(score + at, size, &rows)) return;
      ranked.resize(size);
      for (int place = 0; place < size; ++place) ranked[place] = label[at + rows[place]];
      metric(query, ranked.data(), size, sums.data());
    }
    by_run[run] = std::move(sums);
  });
  std::vector<double> sums(cutoffs);
  for (const std::vector<double>& part : by_run) {
    if (part.empty()) return std::nullopt;
    for (int i = 0; i < cutoffs; ++i) sums[i] += part[i];
  }
  return sums;
}

}  // namespace adagbdt
