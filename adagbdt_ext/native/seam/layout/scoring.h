// The private members of LightGBM's objectives and validation sets.
#pragma once

#include "kernels/losses.h"
#include "seam/layout/host.h"

namespace adagbdt {

// Adds a tree's output to every row's score, or returns false to leave that to LightGBM.
using TreeScorer = std::function<bool(const lgb::Tree&, double* score)>;

// Gives each validation set that has none yet the scorer that `make` returns for it.
void adopt_validation_sets(const Host& host, TreeScorer (*make)(const lgb::Dataset&));

struct ClassLoss {
  int classes;                         // 1 for a binary loss
  std::vector<LogisticLoss> logistic;  // by class; empty for softmax
  const float *label, *weight;
  int rows;
};

// Nothing unless the objective is binary, softmax or one-against-all.
std::optional<ClassLoss> class_loss_of(const lgb::ObjectiveFunction& objective);

}  // namespace adagbdt
