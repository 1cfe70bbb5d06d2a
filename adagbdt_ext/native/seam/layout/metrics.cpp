#include "seam/layout/metrics.h"

#include "boosting/gbdt.h"
#include "metric/binary_metric.hpp"
#include "metric/map_metric.hpp"
#include "metric/multiclass_metric.hpp"
#include "metric/rank_metric.hpp"
#include "metric/regression_metric.hpp"
#include "metric/xentropy_metric.hpp"
#include "scoring/curves.h"
#include "scoring/queries.h"

namespace adagbdt {
namespace {

using Values = std::optional<std::vector<double>>;

template <typename Stock>
Evaluator mean_of(const Stock& stock, RowMetric metric, bool root = false) {
  const Targets targets{stock.label_, stock.weights_, stock.num_data_};
  const double divisor = metric.kind == RowMetric::kGammaDeviance ? 1 : stock.sum_weights_;
  return [=](const double* score, const OutputLink* link) -> Values {
    if (!link) return std::nullopt;
    const double total = sum_over_blocks(
        OMP_NUM_THREADS(), targets.rows,
        [&](Block block) {
          return metric_kernels().total_loss(metric, *link, targets.rows, score + block.begin,
                                             targets.label + block.begin, targets.weights_from(block.begin),
                                             block.size);
        },
        kBlockRows / 4);
    if (!std::isfinite(total)) return std::nullopt;
    return std::vector{root ? std::sqrt(total / divisor) : total / divisor};
  };
}

template <typename Stock, typename Area>
Evaluator area_of(const Stock& stock, Area area) {
  const Targets targets{stock.label_, stock.weights_, stock.num_data_};
  return [=, curves = std::make_shared<Curves>()](const double* score, const OutputLink*) -> Values {
    const std::optional<double> value = ((*curves).*area)(targets, score, OMP_NUM_THREADS());
    return value ? Values(std::vector{*value}) : std::nullopt;
  };
}

template <typename Stock>
Evaluator mean_over_queries(const Stock& stock, QueryMetric metric) {
  return [&stock, metric](const double* score, const OutputLink*) {
    Values values = sum_over_queries(metric, static_cast<int>(stock.eval_at_.size()),
                                     {stock.query_boundaries_, stock.num_queries_}, stock.label_, score,
                                     OMP_NUM_THREADS());
    if (values) {
      for (double& value : *values) value /= stock.sum_query_weights_;
    }
    return values;
  };
}

Evaluator ndcg(const lgb::NDCGMetric& stock) {
  return mean_over_queries(stock, [&stock](int query, const float* ranked, int size, double* sums) {
    const std::vector<double>& inverse_best = stock.inverse_max_dcgs_[query];
    const double weight = stock.query_weights_ ? stock.query_weights_[query] : 1;
    double dcg = 0;
    for (int cutoff = 0, place = 0; cutoff < static_cast<int>(inverse_best.size()); ++cutoff) {
      for (; place < std::min(size, stock.eval_at_[cutoff]); ++place)
        dcg += lgb::DCGCalculator::label_gain_.at(static_cast<int>(ranked[place])) *
               lgb::DCGCalculator::GetDiscount(place);
      // LightGBM gives a query without a relevant row 1, whatever its weight.
      sums[cutoff] += inverse_best[0] > 0 ? dcg * inverse_best[cutoff] * weight : 1;
    }
  });
}

Evaluator mean_average_precision(const lgb::MapMetric& stock) {
  return mean_over_queries(stock, [&stock](int query, const float* ranked, int size, double* sums) {
    const int relevant = stock.npos_per_query_[query];
    const double weight = stock.query_weights_ ? stock.query_weights_[query] : 1;
    double precisions = 0;
    for (int cutoff = 0, place = 0, hits = 0; cutoff < static_cast<int>(stock.eval_at_.size()); ++cutoff) {
      for (; place < std::min(size, stock.eval_at_[cutoff]); ++place) {
        if (ranked[place] > 0.5f) precisions += ++hits / (place + 1.0);
      }
      sums[cutoff] += weight * (relevant > 0 ? precisions / std::min(relevant, place) : 1);
    }
  });
}

}  // namespace

Evaluator evaluator_of(const lgb::Metric& stock) {
  const std::string name = stock.GetName()[0].substr(0, stock.GetName()[0].find('@'));
  if (name == "l2") return mean_of(as<lgb::L2Metric>(stock), {RowMetric::kL2});
  if (name == "rmse") return mean_of(as<lgb::RMSEMetric>(stock), {RowMetric::kL2}, true);
  if (name == "l1") return mean_of(as<lgb::L1Metric>(stock), {RowMetric::kL1});
  if (name == "mape") return mean_of(as<lgb::MAPEMetric>(stock), {RowMetric::kMape});
  if (name == "poisson") return mean_of(as<lgb::PoissonMetric>(stock), {RowMetric::kPoisson});
  if (name == "gamma") return mean_of(as<lgb::GammaMetric>(stock), {RowMetric::kGamma});
  if (name == "gamma_deviance")
    return mean_of(as<lgb::GammaDevianceMetric>(stock), {RowMetric::kGammaDeviance});
  if (name == "binary_logloss")
    return mean_of(as<lgb::BinaryLoglossMetric>(stock), {RowMetric::kBinaryLogLoss});
  if (name == "binary_error") return mean_of(as<lgb::BinaryErrorMetric>(stock), {RowMetric::kBinaryError});
  if (name == "cross_entropy") return mean_of(as<lgb::CrossEntropyMetric>(stock), {RowMetric::kCrossEntropy});
  if (name == "quantile") {
    const auto& metric = as<lgb::QuantileMetric>(stock);
    return mean_of(metric, {RowMetric::kQuantile, metric.config_.alpha});
  }
  if (name == "huber") {
    const auto& metric = as<lgb::HuberLossMetric>(stock);
    return mean_of(metric, {RowMetric::kHuber, metric.config_.alpha});
  }
  if (name == "tweedie") {
    const auto& metric = as<lgb::TweedieMetric>(stock);
    return mean_of(metric, {RowMetric::kTweedie, metric.config_.tweedie_variance_power});
  }
  if (name == "multi_logloss") {
    const auto& metric = as<lgb::MultiSoftmaxLoglossMetric>(stock);
    return mean_of(metric, {RowMetric::kMultiLogLoss, 0, metric.num_class_});
  }
  if (name == "multi_error") {
    const auto& metric = as<lgb::MultiErrorMetric>(stock);
    return mean_of(metric,
                   {RowMetric::kMultiError, 1.0 * metric.config_.multi_error_top_k, metric.num_class_});
  }
  if (name == "auc") return area_of(as<lgb::AUCMetric>(stock), &Curves::auc);
  if (name == "average_precision")
    return area_of(as<lgb::AveragePrecisionMetric>(stock), &Curves::average_precision);
  if (name == "ndcg") return ndcg(as<lgb::NDCGMetric>(stock));
  if (name == "map") return mean_average_precision(as<lgb::MapMetric>(stock));
  return nullptr;
}

std::vector<const lgb::Metric**> metric_slots(const Host& host) {
  std::vector<const lgb::Metric**> slots;
  for (const lgb::Metric*& metric : host.gbdt().training_metrics_) slots.push_back(&metric);
  for (auto& metrics : host.gbdt().valid_metrics_) {
    for (const lgb::Metric*& metric : metrics) slots.push_back(&metric);
  }
  return slots;
}

}  // namespace adagbdt
