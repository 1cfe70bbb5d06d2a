#include "seam/layout/scoring.h"

#include "boosting/gbdt.h"
#include "objective/binary_objective.hpp"
#include "objective/multiclass_objective.hpp"

namespace adagbdt {
namespace {

LogisticLoss logistic_loss(const lgb::BinaryLogloss& loss, int positive_label) {
  return {static_cast<float>(loss.sigmoid_), static_cast<float>(loss.label_weights_[0]),
          static_cast<float>(loss.label_weights_[1]), positive_label};
}

struct ValidationScores final : lgb::ScoreUpdater {
  ValidationScores(lgb::ScoreUpdater* stock, TreeScorer tree_scorer)
      : lgb::ScoreUpdater(stock->data_, static_cast<int>(stock->score_.size() / stock->num_data_)),
        scorer(std::move(tree_scorer)) {
    score_.swap(stock->score_);
  }

  using lgb::ScoreUpdater::AddScore;
  void AddScore(const lgb::Tree* tree, int class_index) override {
    double* score = score_.data() + static_cast<size_t>(num_data_) * class_index;
    if (!scorer || !scorer(*tree, score)) lgb::ScoreUpdater::AddScore(tree, class_index);
  }

  TreeScorer scorer;
};

}  // namespace

void adopt_validation_sets(const Host& host, TreeScorer (*make)(const lgb::Dataset&)) {
  for (std::unique_ptr<lgb::ScoreUpdater>& scores : host.gbdt().valid_score_updater_) {
    if (dynamic_cast<ValidationScores*>(scores.get())) continue;
    scores = std::make_unique<ValidationScores>(scores.get(), make(*scores->data_));
  }
}

std::optional<ClassLoss> class_loss_of(const lgb::ObjectiveFunction& objective) {
  const std::string name = objective.GetName();
  if (name == "binary") {
    const auto& loss = static_cast<const lgb::BinaryLogloss&>(objective);
    return ClassLoss{1, {logistic_loss(loss, -1)}, loss.label_, loss.weights_, loss.num_data_};
  }
  if (name == "multiclass") {
    const auto& loss = static_cast<const lgb::MulticlassSoftmax&>(objective);
    return ClassLoss{loss.num_class_, {}, loss.label_, loss.weights_, loss.num_data_};
  }
  if (name != "multiclassova") return std::nullopt;
  const auto& parts = static_cast<const lgb::MulticlassOVA&>(objective).binary_loss_;
  ClassLoss loss{
      static_cast<int>(parts.size()), {}, parts[0]->label_, parts[0]->weights_, parts[0]->num_data_};
  for (int k = 0; k < loss.classes; ++k) loss.logistic.push_back(logistic_loss(*parts[k], k));
  return loss;
}

}  // namespace adagbdt
