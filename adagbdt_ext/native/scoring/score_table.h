// How much weight lies below a score, without sorting.
#pragma once

#include <vector>

#include "support/buffer.h"

namespace adagbdt {

struct Scores {
  const double* value;  // finite
  const float* weight;  // null if all are 1
  int size;
};

// Values are dealt into more buckets than there are values, so that a look-up compares with a fixed few. A
// crowded bucket is dealt again, unless its values are all equal.
class ScoreTable {
 public:
  // False if the values are too close together or too far apart to scale.
  bool build(const Scores& scores);
  double total() const { return before(size_); }

  // For each of at most kBlockRows scores, the weight below it plus `tie_share` of the weight equal to it.
  void look_up(const double* score, int n, double tie_share, double* below) const;

 private:
  static constexpr int kBucketsPerValue = 2;

  struct Node {
    double low, scale;
    int last;     // the number of its last bucket; 0 if all its values equal `low`
    size_t slot;  // where its buckets begin in starts_
    int bucket_of(double value) const;
  };

  bool deal(const Scores& scores, int first);
  double before(int place) const { return weighted_ ? before_.data()[place] : place; }

  int size_ = 0;
  bool weighted_ = false;
  std::vector<Node> nodes_;
  std::vector<int> starts_;         // each bucket's first place, and the end of each node
  std::vector<int> children_;       // beside starts_: the node of a crowded bucket
  Buffer<double> values_, before_;  // by place; before_ is the weight of all earlier places
  Buffer<float> weights_;
  Buffer<int> buckets_;
};

}  // namespace adagbdt
