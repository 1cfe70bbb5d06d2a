// LightGBM's tree parameters, as growth needs them. Vectors are by feature, and empty when unset.
#pragma once

#include <vector>

namespace adagbdt {

struct CategorySettings {
  int most_for_one_hot = 4;  // bins up to which one category is split from the rest
  int most_left = 32, least_group_rows = 100;
  double smoothing = 10, l2 = 10;
};

struct TreeSettings {
  int leaves = 31, max_depth = 0;
  int min_rows = 0;
  double min_hessian = 0, min_gain = 0;
  double l1 = 0, l2 = 0, max_step = 0, smoothing = 0;
  CategorySettings categories;
  std::vector<double> gain_factors;
  std::vector<int> monotone;
  double monotone_penalty = 0;
  std::vector<std::vector<int>> interactions;  // sets of features, each ascending, that may share a path
  double node_fraction = 1;                    // of the tree's features, offered to each node
  bool random_thresholds = false;

  int direction(int feature) const { return monotone.empty() ? 0 : monotone[feature]; }
};

}  // namespace adagbdt
