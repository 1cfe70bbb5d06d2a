// A tree's splits, without its values. Both growers produce one.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace adagbdt {

struct Split {
  int feature = -1;
  int threshold = 0;  // bins up to this one go left
  bool default_left = true;
  std::vector<uint32_t> categories;  // the bins that go left; empty for a numeric split
  double gain = 0;
  // The best that another feature offered, if known. In a shape, it is net of what that feature still offers
  // the two sides: near 0 unless the one stands in for the other.
  int rival = -1;
  double rival_gain = 0;
};

// Numbered as in LightGBM: split i keeps its left side in `leaf` and opens leaf i + 1 for the right.
// A child is a split's index, or ~leaf.
class Shape {
 public:
  struct Fork {
    Split split;
    int leaf, left, right;
  };

  // Returns the new leaf.
  int add(int leaf, Split split) {
    const int index = size();
    if (index > 0) {
      Fork& parent = forks_[parents_[leaf]];
      (parent.left == ~leaf ? parent.left : parent.right) = index;
    }
    forks_.push_back({std::move(split), leaf, ~leaf, ~(index + 1)});
    parents_[leaf] = index;
    parents_.push_back(index);
    return index + 1;
  }

  int size() const { return static_cast<int>(forks_.size()); }
  int leaves() const { return size() + 1; }
  int root() const { return forks_.empty() ? ~0 : 0; }
  const Fork& operator[](int index) const { return forks_[index]; }

 private:
  std::vector<Fork> forks_;
  std::vector<int> parents_{-1};
};

// One value for every split and leaf, indexed as children are.
template <typename T>
struct PerNode {
  explicit PerNode(const Shape& shape) : forks(shape.size()), leaves(shape.leaves()) {}
  T& operator[](int node) { return node >= 0 ? forks[node] : leaves[~node]; }
  const T& operator[](int node) const { return node >= 0 ? forks[node] : leaves[~node]; }
  std::vector<T> forks, leaves;
};

}  // namespace adagbdt
