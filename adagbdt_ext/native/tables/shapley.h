// The SHAP values that LightGBM's `pred_contrib` gives, by quadrature: see docs/tables.md.
#pragma once

#include <map>

#include "tables/tree_view.h"

namespace adagbdt {

class Explainer {
 public:
  // Tree t belongs to class t % classes.
  Explainer(const std::vector<TreeView>& trees, int columns, int classes);
  // False if a tree's splits are out of order, or a node has no count of its rows.
  bool usable() const { return usable_; }

  // `rows` is (n, columns), for n up to kShapleyRows. `out` is (n, classes, columns + 1), and each class ends
  // with its expected score.
  void explain(const double* rows, int n, double* out) const;

  struct Point {
    double place, weight;
  };

 private:
  const std::vector<TreeView>& trees_;
  int columns_, classes_;
  bool usable_ = true;
  std::map<int, std::vector<Point>> rules_;         // by their number of points
  std::vector<const std::vector<Point>*> rule_of_;  // each tree
  std::vector<double> expected_;                    // by class
};

}  // namespace adagbdt
