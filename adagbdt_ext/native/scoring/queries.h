// Loops over the queries of a ranking task.
#pragma once

#include <optional>

#include "scoring/targets.h"

namespace adagbdt {

struct Queries {
  const int* starts;  // one more than there are queries
  int count;

  // Runs of queries with about half a block of rows. They do not depend on the thread count.
  int run_length() const { return ceil_div(int64_t{count} * kBlockRows / 2, starts[count]); }
  int runs() const { return ceil_div(count, run_length()); }

  // Calls body(rows) for each query of a run, with the query's number as the index.
  template <typename Body>
  void for_each_in(int run, const Body& body) const {
    const int first = run * run_length(), end = std::min(count, first + run_length());
    for (int query = first; query < end; ++query)
      body(Block{query, starts[query], starts[query + 1] - starts[query]});
  }
};

// The rows from the highest score down, equal ones in their own order. False if a score is NaN.
bool order_by_score(const double* score, int size, std::vector<int>* rows);

// Gets a query's labels from the highest score down, and adds its value at each cut-off to `sums`.
using QueryMetric = std::function<void(int query, const float* ranked, int size, double* sums)>;

// The sums over all queries; nothing if a score is NaN.
std::optional<std::vector<double>> sum_over_queries(const QueryMetric& metric, int cutoffs,
                                                    const Queries& queries, const float* label,
                                                    const double* score, int threads);

}  // namespace adagbdt
