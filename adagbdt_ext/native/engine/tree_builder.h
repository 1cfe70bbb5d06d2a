// From a sample to a finished tree: grow on the sample, then let all rows check and value the result.
#pragma once

#include "engine/leaf_values.h"
#include "engine/record.h"
#include "engine/request.h"
#include "growth/grower.h"
#include "sampling/size_rules.h"

namespace adagbdt {

struct ValuedTree {
  Shape shape;
  PerNode<double> values{shape};  // before the learning rate
  PerNode<LeafSums> sums{shape};
  std::vector<double> gains{};  // by split, as LightGBM stores them
  Outlook outlook{};
  // The backend grew it on the whole bag, so its own copy stands. Of the nodes, only the leaves have values.
  bool as_grown = false;
};

class TreeBuilder {
 public:
  // `key` is that of the nodes' random draws. Adds the time of each stage to the record.
  ValuedTree build(const Request& request, const RowSample& sample, const std::vector<int>& features,
                   uint64_t key, Record* record);
  // See step_guard.h. `tree` must be the last one built.
  void guard_steps(const Request& request, ValuedTree* tree);

  // Null unless our grower can merge the table's rows. They are looked for once.
  const DistinctRows* distinct_rows(const Request& request);

  // Where the last tree's rows are, unless it stands as grown.
  const RowLeaves& row_leaves() const { return leaves_; }

 private:
  std::vector<LeafSums> route(const Request& request, const Shape& shape, const Gradients& gradients);
  ValuedTree value(const Request& request, Shape shape, const RowSample& sample, Record* record);

  PackedSample packed_, merged_;
  std::optional<DistinctRows> distinct_;
  bool sought_distinct_ = false;
  Grower grower_;
  RowLeaves leaves_;
  Stopwatch watch_;
};

}  // namespace adagbdt
