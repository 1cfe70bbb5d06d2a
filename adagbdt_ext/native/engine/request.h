// All that the engine is told for one tree, and all that it may ask for.
#pragma once

#include "engine/quantiser.h"
#include "engine/step_guard.h"
#include "growth/row_leaves.h"
#include "growth/tree_settings.h"
#include "sampling/row_sample.h"

namespace adagbdt {

// A tree from the backend's own grower.
struct GrownTree {
  Shape shape;
  std::vector<double> leaf_values;
};

// The owner of the data. It stands in where our grower or our routing does not apply.
class Backend {
 public:
  // Null if a feature has too many bins for one.
  virtual const BinTable* table() = 0;
  // `share` is the sample's part of the bag.
  virtual GrownTree grow(const RowSample& sample, double share, const std::vector<int>& features) = 0;
  virtual std::vector<LeafSums> route(const Shape& shape, const Gradients& gradients, RowLeaves* leaves) = 0;

 protected:
  ~Backend() = default;
};

struct Settings {
  TreeSettings tree;
  std::vector<Feature> features;
  std::vector<int> columns;  // by feature: its number in the user's table
  int total_columns = 0;
  double learning_rate = 0.1;
  Link link;
  Quantisation quantisation;
  double feature_fraction = 1;
  int feature_seed = 0;
  uint64_t row_seed = 0, node_seed = 0;
  bool own_grower = true;       // ours implements all the options that are set
  bool basic_monotone = true;   // if not, the backend's grower keeps the constraints by a method of its own
  bool needs_all_rows = false;  // then the backend's trees are never changed
  double log_candidates = 0;    // of the number of splits open to a node: see log_candidates_of
};

struct Request {
  Backend& backend;
  const Settings& settings;
  const Options& options;
  Gradients gradients;
  const double* score;          // this class's, which the gradients came from
  int tree, classes;            // its number among all trees; the trees of one round
  double accuracy;              // on the training rows, or 0.5
  double bag_rows, total_rows;  // over all workers
  const AllReduce& all_reduce;
  int threads;
};

}  // namespace adagbdt
