#include "tables/shapley.h"

#include <algorithm>

#include "kernels/shapley.h"

namespace adagbdt {
namespace {

using Rule = std::vector<Explainer::Point>;

// Integrates a polynomial of a degree below 2n over (0, 1) exactly.
Rule gauss_legendre(int n) {
  Rule rule;
  for (int i = 0; i < n; ++i) {
    double x = std::cos(M_PI * (i + 0.75) / (n + 0.5)), slope = 0;
    for (int step = 0; step < 6; ++step) {  // Newton's method, from that close a guess
      const double value = std::legendre(n, x);
      slope = n * (x * value - std::legendre(n - 1, x)) / (x * x - 1);
      x -= value / slope;
    }
    rule.push_back({(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return rule;
}

// The most columns that are new on any path from `node`. `uses` counts those above it.
int most_columns(const TreeView& tree, int node, int* uses) {
  if (node < 0) return 0;
  const int is_new = uses[tree.column[node]]++ == 0;
  const int below =
      std::max(most_columns(tree, tree.left[node], uses), most_columns(tree, tree.right[node], uses));
  --uses[tree.column[node]];
  return is_new + below;
}

bool counted(const TreeView& tree) {
  const auto positive = [](int rows) { return rows > 0; };
  return tree.leaves == 1 || (std::all_of(tree.rows, tree.rows + tree.leaves - 1, positive) &&
                              std::all_of(tree.leaf_rows, tree.leaf_rows + tree.leaves, positive));
}

double expected_value(const TreeView& tree) {
  if (tree.leaves == 1) return tree.leaf_value[0];
  double mean = 0;
  for (int leaf = 0; leaf < tree.leaves; ++leaf)
    mean += tree.leaf_rows[leaf] / static_cast<double>(tree.rows[0]) * tree.leaf_value[leaf];
  return mean;
}

// Takes one block of rows through one tree after another.
class Walk {
 public:
  Walk(const double* rows, int n, int columns, size_t out_width)
      : rows_(rows), n_(n), columns_(columns), out_width_(out_width), above_(columns, {1, all_rows_}) {
    std::fill_n(all_rows_, kShapleyRows, 1);
  }

  void add(const TreeView& tree, const Rule& rule, double* out) {
    tree_ = &tree, rule_ = &rule, out_ = out;
    root_.assign(rule.size() * kShapleyRows, 1);
    visit(0, 0, root_.data());
  }

 private:
  // What the splits above a node ask of one column.
  struct Condition {
    double share;       // of the training rows that meet it
    const double* met;  // 1 or 0 for each row
  };
  // The memory of a split, which those at one depth use in turn.
  struct Level {
    std::vector<SplitTerms> terms;
    std::vector<double> sides;
  };

  // Turns the product at `node` into the sum over its leaves of their values times their products.
  void visit(int node, size_t depth, double* values) {
    const int points = rule_->size(), column = tree_->column[node];
    if (depth == levels_.size()) levels_.emplace_back();
    Level& level = levels_[depth];  // moves as deeper ones are added, but its buffers stay
    const size_t side_size = (points + 1) * kShapleyRows;
    if (level.sides.size() < 2 * side_size) level.terms.resize(points), level.sides.resize(2 * side_size);
    SplitTerms* const terms = level.terms.data();
    const auto side_at = [](double* memory) { return Side{memory, memory + kShapleyRows}; };
    const Side left = side_at(level.sides.data()), right = side_at(level.sides.data() + side_size);
    const Condition before = above_[column];

    part_rows(node, before.met, left.joined, right.joined);
    set_terms(node, before.share, terms);
    kernels_.descend(terms, points, n_, values, left, right);
    for (const auto& [child, side] : {std::pair{tree_->left[node], left}, {tree_->right[node], right}}) {
      if (child < 0) continue;
      above_[column] = {before.share * share_of(child, node), side.joined};
      visit(child, depth + 1, side.values);
    }
    above_[column] = before;
    kernels_.ascend(terms, points, n_, left, right, values, credit_);
    for (int i = 0; i < n_; ++i) out_[i * out_width_ + column] += credit_[i];
  }

  void part_rows(int node, const double* met, double* __restrict lefts, double* __restrict rights) const {
    const double* value = rows_ + tree_->column[node];
    for (int i = 0; i < n_; ++i, value += columns_) {
      lefts[i] = met[i] * tree_->goes_left(node, *value);
      rights[i] = met[i] - lefts[i];
    }
  }

  double share_of(int child, int node) const {
    return (child < 0 ? tree_->leaf_rows[~child] : tree_->rows[child]) /
           static_cast<double>(tree_->rows[node]);
  }

  // At the point t, a condition with the share z is a factor z(1 - t) of the product, plus t if the row meets
  // it. A split replaces its column's factor and its credit, which is the factor's slope over the factor.
  void set_terms(int node, double share_before, SplitTerms* terms) const {
    const int left = tree_->left[node], right = tree_->right[node];
    const double left_part = share_of(left, node), right_part = share_of(right, node);
    for (const Explainer::Point& point : *rule_) {
      const double t = point.place, undo = 1 / (share_before * (1 - t) + t);
      const double credit_before = (1 - share_before) * undo;
      const double leaves_credit = point.weight * (-1 / (1 - t) - credit_before);
      const auto side = [&](int child, double part) {
        const double value = child < 0 ? tree_->leaf_value[~child] : 1;
        const double share = share_before * part, missed = share * (1 - t);
        const double joins_credit = point.weight * ((1 - share) / (missed + t) - credit_before);
        return SideTerms{value * (missed + t) * undo, value * missed * undo, value * part, joins_credit,
                         leaves_credit};
      };
      *terms++ = {side(left, left_part), side(right, right_part)};
    }
  }

  const ShapleyKernels& kernels_ = shapley_kernels();
  const double* rows_;
  int n_, columns_;
  size_t out_width_;
  double all_rows_[kShapleyRows], credit_[kShapleyRows];
  std::vector<Condition> above_;  // by column
  std::vector<Level> levels_;
  std::vector<double> root_;
  const TreeView* tree_ = nullptr;
  const Rule* rule_ = nullptr;
  double* out_ = nullptr;
};

}  // namespace

Explainer::Explainer(const std::vector<TreeView>& trees, int columns, int classes)
    : trees_(trees), columns_(columns), classes_(classes), expected_(classes) {
  std::vector<int> uses(columns);
  for (size_t t = 0; t < trees.size(); ++t) {
    const TreeView& tree = trees[t];
    if (!(usable_ = tree.in_order() && counted(tree))) return;
    const int points = tree.leaves > 1 ? (most_columns(tree, 0, uses.data()) + 1) / 2 : 0;
    Rule& rule = rules_[points];
    if (rule.empty()) rule = gauss_legendre(points);
    rule_of_.push_back(&rule);
    expected_[t % classes] += expected_value(tree);
  }
}

void Explainer::explain(const double* rows, int n, double* out) const {
  const size_t each = columns_ + 1, width = classes_ * each;
  std::fill_n(out, n * width, 0);
  Walk walk(rows, n, columns_, width);
  for (size_t t = 0; t < trees_.size(); ++t) {
    if (trees_[t].leaves > 1) walk.add(trees_[t], *rule_of_[t], out + t % classes_ * each);
  }
  for (int at = 0; at < n * classes_; ++at) out[at * each + columns_] = expected_[at % classes_];
}

}  // namespace adagbdt
