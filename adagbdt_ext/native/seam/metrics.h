// Puts our evaluation in front of the booster's metrics.
#pragma once

#include "seam/layout/metrics.h"

namespace adagbdt {

class Metrics {
 public:
  // Takes over the metrics that the booster got since the last call.
  void adopt(const Host& host);
  // That of the booster's objective.
  void set_link(std::optional<OutputLink> link) { link_ = link; }

 private:
  std::optional<OutputLink> link_;
  std::vector<std::shared_ptr<const lgb::Metric>> ours_;  // by slot
};

}  // namespace adagbdt
