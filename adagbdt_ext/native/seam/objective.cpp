#include "seam/objective.h"

#include "scoring/percentiles.h"
#include "seam/cluster.h"
#include "seam/release.h"
#include "seam/tally.h"

namespace adagbdt {
namespace {

// LightGBM's sums depend on the thread count. Inside a parallel region, its loops get one thread.
template <typename Body>
void on_one_thread(const Body& body) {
  on_all_threads(OMP_NUM_THREADS(), [&](int thread, int) {
    if (thread == 0) body();
  });
}

}  // namespace

// LightGBM checks labels once, but set_label may change them at any time.
void Objective::require_labels_below(int limit) const {
  const double strays = summed_over_workers(count_labels_outside(limit, loss_.targets, OMP_NUM_THREADS()));
  if (strays == 0) return;
  host_.undo_partial_round();
  throw std::runtime_error("Label must be in [0, " + std::to_string(limit) + "), but " +
                           std::to_string(static_cast<int64_t>(strays)) + " of the labels are not");
}

double Objective::BoostFromScore(int k) const {
  const std::optional<LeafPercentile> percentile = percentile_of(stock_);
  if (percentile)
    return static_cast<lgb::label_t>(percentile_of_labels(percentile->alpha, percentile->targets,
                                                          OMP_NUM_THREADS(), kPercentilesByNextWeight));
  double score = 0;
  on_one_thread([&] { score = stock_.BoostFromScore(k); });
  return score;
}

void Objective::GetGradients(const double* score, float* g, float* h) const {
  const int threads = OMP_NUM_THREADS();
  if (const auto* classes = std::get_if<ClassLoss>(&loss_.form)) {
    if (classes->logistic.empty()) require_labels_below(classes->classes);
    correct_rows_ = class_gradients(*classes, loss_.targets, score, g, h, threads);
  } else if (const auto* pairs = std::get_if<Lambdarank>(&loss_.form)) {
    require_labels_below(static_cast<int>(pairs->gains.size()));
    lambdarank_gradients(*pairs, loss_.targets, score, g, h, threads);
    if (pairs->biases) on_one_thread([&] { pairs->biases->update(g, h); });
  } else if (const auto* lists = std::get_if<Xendcg>(&loss_.form)) {
    xendcg_gradients(*lists, loss_.targets, score, g, h, threads);
  } else {
    regression_gradients(std::get<RegressionLoss>(loss_.form), loss_.targets, score, g, h, threads);
  }
  ++path_tally.gradients;
}

}  // namespace adagbdt
