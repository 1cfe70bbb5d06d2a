// A percentile of each leaf's residuals, as LightGBM defines it.
//
// One pass counts the residuals by leaf and by size. That tells which sizes a percentile lies among, and a
// second pass collects the few rows of those sizes, from which it is picked exactly.
#pragma once

#include <optional>

#include "scoring/targets.h"
#include "support/buffer.h"

namespace adagbdt {

struct Residuals {
  Targets targets;
  const double* score;  // a residual is the label less the score
  const uint64_t* bag;  // if not null, only the rows whose bit is set count
  // LightGBM 4.6 interpolates a weighted percentile by the weight of the row after it, not by its own.
  bool by_next_weight = false;
};

// Keeps its memory from tree to tree.
class Percentiles {
 public:
  // By leaf; nothing for a leaf without rows. `Leaf` is uint8_t or uint16_t.
  template <typename Leaf>
  std::vector<std::optional<double>> find(double alpha, const Residuals& residuals, const Leaf* leaf_of,
                                          int leaves, int threads);

  struct Candidate {
    double residual;
    float weight;
    int row;
  };

 private:
  Buffer<uint8_t> sizes_;                           // by row
  Buffer<double> weights_;                          // by stripe of rows, leaf and size
  std::vector<std::vector<Candidate>> candidates_;  // by stripe and leaf
};

double percentile_of_labels(double alpha, const Targets& targets, int threads, bool by_next_weight);

}  // namespace adagbdt
