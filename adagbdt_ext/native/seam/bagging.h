// Takes the place of LightGBM's bagging. It draws the same bags, but to the booster it seems to keep every
// row, so that scores are ours to update and no subset of the data is ever copied.
#pragma once

#include <LightGBM/sample_strategy.h>

#include "sampling/bag.h"
#include "seam/layout/host.h"

namespace adagbdt {

class Bagger final : public lgb::SampleStrategy {
 public:
  explicit Bagger(const Host& host);

  // Null if every row counts.
  const Bag* bag() const { return bag_ ? &*bag_ : nullptr; }

  void Bagging(int iteration, lgb::TreeLearner*, float*, float*) override;
  void ResetSampleConfig(const lgb::Config* config, bool new_data) override;
  bool IsHessianChange() const override { return false; }

 private:
  Host host_;
  std::tuple<double, double, double, int, bool> parameters_{};
  std::optional<Bag> bag_;
};

}  // namespace adagbdt
