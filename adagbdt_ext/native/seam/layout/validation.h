// The private members of LightGBM's validation sets.
#pragma once

#include "seam/layout/host.h"

namespace adagbdt {

// Adds a tree's output to every row's score, or returns false to leave that to LightGBM.
using TreeScorer = std::function<bool(const lgb::Tree&, double* score)>;

// Gives each validation set that has none yet the scorer that `make` returns for it.
void adopt_validation_sets(const Host& host, TreeScorer (*make)(const lgb::Dataset&));

}  // namespace adagbdt
