// LightGBM's objectives in our terms. Each function takes a stock objective.
#pragma once

#include <variant>

#include "kernels/metrics.h"
#include "scoring/gradients.h"
#include "scoring/ranking_losses.h"
#include "seam/layout/host.h"

namespace adagbdt {

struct Loss {
  std::variant<RegressionLoss, ClassLoss, Lambdarank, Xendcg> form;
  Targets targets;
};

// Nothing if the gradients are left to LightGBM.
std::optional<Loss> loss_of(const lgb::ObjectiveFunction& objective);

struct LeafPercentile {
  double alpha;
  Targets targets;
};

// Nothing unless the objective is L1, quantile or MAPE.
std::optional<LeafPercentile> percentile_of(const lgb::ObjectiveFunction& objective);

// Nothing if we have no kernel for it.
std::optional<OutputLink> link_of(const lgb::ObjectiveFunction& objective);

}  // namespace adagbdt
