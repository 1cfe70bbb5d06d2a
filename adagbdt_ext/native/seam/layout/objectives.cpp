#include "seam/layout/objectives.h"

#include "objective/binary_objective.hpp"
#include "objective/multiclass_objective.hpp"
#include "objective/rank_objective.hpp"
#include "objective/regression_objective.hpp"
#include "objective/xentropy_objective.hpp"

namespace adagbdt {
namespace {

template <typename Stock>
Targets targets_of(const Stock& stock) {
  return {stock.label_, stock.weights_, stock.num_data_};
}

LogisticLoss logistic_loss(const lgb::BinaryLogloss& loss, int positive_label) {
  return {static_cast<float>(loss.sigmoid_), static_cast<float>(loss.label_weights_[0]),
          static_cast<float>(loss.label_weights_[1]), positive_label};
}

Loss one_against_all(const lgb::MulticlassOVA& stock) {
  ClassLoss loss{stock.num_class_, {}};
  for (int k = 0; k < loss.classes; ++k) loss.logistic.push_back(logistic_loss(*stock.binary_loss_[k], k));
  return {loss, targets_of(*stock.binary_loss_[0])};
}

Queries queries_of(const lgb::RankingObjective& stock) {
  return {stock.query_boundaries_, stock.num_queries_};
}

// `base` is `stock`. Calls through it reach LightGBM's own build of a function.
Loss lambdarank(const lgb::LambdarankNDCG& stock, const lgb::RankingObjective& base) {
  const auto otherwise = [&base](int query, const double* score, float* g, float* h) {
    const int* start = base.query_boundaries_ + query;
    base.GetGradientsForOneQuery(query, start[1] - start[0], base.label_ + start[0], score, g, h);
  };
  Lambdarank loss{queries_of(stock), stock.sigmoid_,
                  stock.norm_,       stock.truncation_level_,
                  stock.label_gain_, stock.inverse_max_dcgs_.data(),
                  otherwise,         std::nullopt};
  if (stock.num_position_ids_ > 0) {
    loss.biases = {stock.positions_, stock.pos_biases_.data(),
                   [&base](const float* g, const float* h) { base.UpdatePositionBiasFactors(g, h); }};
  }
  return {loss, targets_of(stock)};
}

Loss xendcg(const lgb::RankXENDCG& stock) {
  const auto draw = [&stock](int query, int count, double* numbers) {
    lgb::Random random = stock.rands_[query];
    for (int i = 0; i < count; ++i) numbers[i] = random.NextFloat();
    stock.rands_[query] = random;
  };
  return {Xendcg{queries_of(stock), draw}, targets_of(stock)};
}

}  // namespace

std::optional<Loss> loss_of(const lgb::ObjectiveFunction& objective) {
  const std::string name = objective.GetName();
  const auto regression = [&](RegressionLoss::Kind kind, double parameter = 0) {
    return Loss{RegressionLoss{kind, parameter}, targets_of(as<lgb::RegressionL2loss>(objective))};
  };
  if (name == "regression") return regression(RegressionLoss::kL2);
  if (name == "regression_l1") return regression(RegressionLoss::kL1);
  if (name == "quantile")
    return regression(RegressionLoss::kQuantile, as<lgb::RegressionQuantileloss>(objective).alpha_);
  if (name == "poisson")
    return regression(RegressionLoss::kPoisson,
                      std::exp(as<lgb::RegressionPoissonLoss>(objective).max_delta_step_));
  if (name == "huber")
    return regression(RegressionLoss::kHuber, as<lgb::RegressionHuberLoss>(objective).alpha_);
  if (name == "fair") return regression(RegressionLoss::kFair, as<lgb::RegressionFairLoss>(objective).c_);
  if (name == "mape") return regression(RegressionLoss::kMape);
  if (name == "gamma") return regression(RegressionLoss::kGamma);
  if (name == "tweedie")
    return regression(RegressionLoss::kTweedie, as<lgb::RegressionTweedieLoss>(objective).rho_);
  if (name == "cross_entropy")
    return Loss{RegressionLoss{RegressionLoss::kCrossEntropy}, targets_of(as<lgb::CrossEntropy>(objective))};
  if (name == "binary") {
    const auto& stock = as<lgb::BinaryLogloss>(objective);
    return Loss{ClassLoss{1, {logistic_loss(stock, -1)}}, targets_of(stock)};
  }
  if (name == "multiclass") {
    const auto& stock = as<lgb::MulticlassSoftmax>(objective);
    return Loss{ClassLoss{stock.num_class_, {}}, targets_of(stock)};
  }
  if (name == "multiclassova") return one_against_all(as<lgb::MulticlassOVA>(objective));
  if (name == "lambdarank")
    return lambdarank(as<lgb::LambdarankNDCG>(objective), as<lgb::RankingObjective>(objective));
  if (name == "rank_xendcg") return xendcg(as<lgb::RankXENDCG>(objective));
  return std::nullopt;
}

std::optional<LeafPercentile> percentile_of(const lgb::ObjectiveFunction& objective) {
  if (!objective.IsRenewTreeOutput()) return std::nullopt;
  const std::string name = objective.GetName();
  LeafPercentile percentile{0.5, targets_of(as<lgb::RegressionL2loss>(objective))};
  if (name == "quantile") percentile.alpha = as<lgb::RegressionQuantileloss>(objective).alpha_;
  if (name == "mape") percentile.targets.weight = as<lgb::RegressionMAPELOSS>(objective).label_weight_.data();
  return percentile;
}

std::optional<OutputLink> link_of(const lgb::ObjectiveFunction& objective) {
  const std::string name = objective.GetName();
  if (name == "binary") return OutputLink{OutputLink::kLogistic, as<lgb::BinaryLogloss>(objective).sigmoid_};
  if (name == "multiclassova")
    return OutputLink{OutputLink::kLogistic, as<lgb::MulticlassOVA>(objective).sigmoid_};
  if (name == "cross_entropy") return OutputLink{OutputLink::kLogistic};
  if (name == "multiclass") return OutputLink{OutputLink::kSoftmax};
  if (name == "poisson" || name == "gamma" || name == "tweedie") return OutputLink{OutputLink::kExponential};
  if (name == "lambdarank" || name == "rank_xendcg") return OutputLink{};
  if (name == "cross_entropy_lambda" || as<lgb::RegressionL2loss>(objective).sqrt_) return std::nullopt;
  return OutputLink{};
}

}  // namespace adagbdt
