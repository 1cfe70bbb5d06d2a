#include "scoring/score_table.h"

#include <algorithm>
#include <cmath>

#include "kernels/metrics.h"

namespace adagbdt {

inline int ScoreTable::Node::bucket_of(double value) const {
  return static_cast<int>(std::min<double>(std::max(0.0, (value - low) * scale), last));
}

bool ScoreTable::build(const Scores& scores) {
  size_ = scores.size;
  weighted_ = scores.weight;
  nodes_.clear();
  starts_.clear();
  buckets_.reserve(size_);
  std::fill_n(values_.reserve(size_ + kScoreWindow) + size_, kScoreWindow, INFINITY);
  if (weighted_) std::fill_n(weights_.reserve(size_ + kScoreWindow) + size_, kScoreWindow, 0);
  if (!deal(scores, 0)) return false;
  if (!weighted_) return true;
  double* before = before_.reserve(size_ + 1);
  before[0] = 0;
  for (int place = 0; place < size_; ++place) before[place + 1] = before[place] + weights_.data()[place];
  return true;
}

// Adds a node, and puts the values in the places from `first` on.
bool ScoreTable::deal(const Scores& scores, int first) {
  const auto [value, weight, size] = scores;
  double low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (int i = 0; i < size; ++i) low = std::min(low, value[i]), high = std::max(high, value[i]);
  const int last =
      low < high ? static_cast<int>(std::min(int64_t{kBucketsPerValue} * size, int64_t{1} << 30)) : 0;
  const Node node{low, last ? last / (high - low) : 0, last, starts_.size()};
  if (last && !std::isnormal(node.scale)) return false;
  nodes_.push_back(node);
  starts_.resize(node.slot + last + 2);
  int *start = starts_.data() + node.slot, *bucket = buckets_.data();
  if (!last) {
    start[0] = first, start[1] = first + size;
    std::copy_n(value, size, values_.data() + first);
    if (weight) std::copy_n(weight, size, weights_.data() + first);
    return true;
  }
  for (int i = 0; i < size; ++i) bucket[i] = node.bucket_of(value[i]);
  for (int i = 0; i < size; ++i) ++start[bucket[i]];
  std::vector<int> crowded;
  for (int b = 0, end = first; b <= last + 1; ++b) {
    if (start[b] > kScoreWindow) crowded.push_back(b);
    start[b] = end += start[b];
  }
  for (int i = 0; i < size; ++i) {
    const int place = --start[bucket[i]];
    values_.data()[place] = value[i];
    if (weight) weights_.data()[place] = weight[i];
  }
  if (children_.size() < starts_.size()) children_.resize(starts_.size());
  std::vector<double> own_values;
  std::vector<float> own_weights;
  for (const int b : crowded) {
    const int from = starts_[node.slot + b], to = starts_[node.slot + b + 1];
    own_values.assign(values_.data() + from, values_.data() + to);
    if (weight) own_weights.assign(weights_.data() + from, weights_.data() + to);
    children_[node.slot + b] = static_cast<int>(nodes_.size());
    if (!deal({own_values.data(), weight ? own_weights.data() : nullptr, to - from}, from)) return false;
  }
  return true;
}

void ScoreTable::look_up(const double* score, int n, double tie_share, double* below) const {
  const Node root = nodes_[0];
  const int* starts = starts_.data();
  int bucket[kBlockRows], first[kBlockRows];
  double earlier[kBlockRows];  // the weight before the window
  for (int i = 0; i < n; ++i) bucket[i] = root.bucket_of(score[i]);
  for (int i = 0; i < n; ++i) {
    const Node* node = &root;
    size_t slot = bucket[i];
    while (node->last && starts[slot + 1] - starts[slot] > kScoreWindow) {
      node = &nodes_[children_[slot]];
      slot = node->slot + node->bucket_of(score[i]);
    }
    first[i] = starts[slot];
    earlier[i] = before(first[i]);
    if (node->last) continue;
    const double share = (node->low < score[i]) + tie_share * (node->low == score[i]);
    earlier[i] += share * (before(starts[slot + 1]) - earlier[i]);
    first[i] = size_;  // an empty window
  }
  // A window may reach into later buckets, whose values are all higher.
  metric_kernels().weigh_windows(values_.data(), weighted_ ? weights_.data() : nullptr, first, score, n,
                                 tie_share, below);
  for (int i = 0; i < n; ++i) below[i] += earlier[i];
}

}  // namespace adagbdt
