#include "scoring/queries.h"

#include <cmath>

#include "kernels/ranking.h"

namespace adagbdt {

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

std::optional<std::vector<double>> sum_over_queries(const QueryMetric& metric, int cutoffs,
                                                    const Queries& queries, const float* label,
                                                    const double* score, int threads) {
  std::vector<std::vector<double>> by_run(queries.runs());
  std::atomic<bool> ordered{true};
  for_tasks(threads, queries.runs(), [&](int run, int) {
    std::vector<int> rows;
    std::vector<float> ranked;
    std::vector<double> sums(cutoffs);
    queries.for_each_in(run, [&](Block query) {
      if (!order_by_score(score + query.begin, query.size, &rows)) return ordered.store(false);
      ranked.resize(query.size);
      for (int place = 0; place < query.size; ++place) ranked[place] = label[query.begin + rows[place]];
      metric(query.index, ranked.data(), query.size, sums.data());
    });
    by_run[run] = std::move(sums);
  });
  if (!ordered) return std::nullopt;
  std::vector<double> sums(cutoffs);
  for (const std::vector<double>& part : by_run) {
    for (int i = 0; i < cutoffs; ++i) sums[i] += part[i];
  }
  return sums;
}

}  // namespace adagbdt
