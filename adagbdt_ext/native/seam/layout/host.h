// The files of this folder alone reach into LightGBM's private members. They hold for the builds in
// adagbdt_ext/releases.json; a new LightGBM release means reading them against its source.
#pragma once

#include <LightGBM/config.h>
#include <LightGBM/dataset.h>
#include <LightGBM/objective_function.h>
#include <LightGBM/tree.h>
#include <LightGBM/tree_learner.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "growth/shape.h"
#include "kernels/kernels.h"

namespace LightGBM {
class GBDT;
class SampleStrategy;
}  // namespace LightGBM

namespace adagbdt {

namespace lgb = LightGBM;

// An objective or a metric as the class that its name tells.
template <typename Stock, typename Base>
const Stock& as(const Base& object) {
  return static_cast<const Stock&>(object);
}

// The stock booster that our learner lives in.
class Host {
 public:
  explicit Host(void* booster_handle);

  lgb::GBDT& gbdt() const { return *gbdt_; }
  const lgb::Config& config() const;
  const lgb::Dataset& data() const;
  const lgb::Json& forced_splits() const;
  const std::vector<std::unique_ptr<lgb::Tree>>& trees() const;
  int trees_per_iteration() const;
  bool in_first_round() const { return static_cast<int>(trees().size()) < trees_per_iteration(); }
  const double* scores(int class_index) const;  // of the training rows
  bool constant_hessian() const;
  const lgb::ObjectiveFunction*& objective() const;
  std::unique_ptr<lgb::TreeLearner>& learner() const;

  void replace_bagging(std::unique_ptr<lgb::SampleStrategy> strategy) const;

  // Takes back what a failed round has done so far: its trees, or later ones would be filed under the wrong
  // class, and the initial score that a first round adds.
  void undo_partial_round() const;

  // The booster keeps its parameters twice.
  std::array<lgb::Config*, 2> configs() const;
  // For a booster that was created on a stand-in for `data`, and has neither a learner nor trees.
  void repoint(const lgb::Dataset& data) const;

 private:
  const lgb::Dataset** api_data_;
  lgb::Config* api_config_;
  lgb::GBDT* gbdt_;
};

// The split's feature is left for the caller to number.
Split split_of(const lgb::Tree& tree, int index);

// Limits the next tree of a stock learner, whose own feature_fraction must be 1, to these columns.
void restrict_features(lgb::TreeLearner* learner, const lgb::Dataset& data, const std::vector<int>& columns);

// Without this, quantized gradients on a subset of the rows start from a wrong total.
void mend_quantised_bagging(lgb::TreeLearner* learner);

// The voting learner keeps a copy of the leaf minimums, divided among the workers.
void refresh_local_minimum(lgb::TreeLearner* learner, const lgb::Config& config);

}  // namespace adagbdt
