// LightGBM's metrics in our terms.
#pragma once

#include <LightGBM/metric.h>

#include "kernels/metrics.h"
#include "seam/layout/host.h"

namespace adagbdt {

// A stock metric's values, or nothing to leave these scores to LightGBM. `link` is null if we have none.
using Evaluator =
    std::function<std::optional<std::vector<double>>(const double* score, const OutputLink* link)>;

// Null if the metric is left to LightGBM.
Evaluator evaluator_of(const lgb::Metric& stock);

// Where the booster keeps the metrics of its training and validation sets. It does not own them.
std::vector<const lgb::Metric**> metric_slots(const Host& host);

}  // namespace adagbdt
