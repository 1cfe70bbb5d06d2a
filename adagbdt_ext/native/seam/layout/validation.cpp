#include "seam/layout/validation.h"

#include "boosting/gbdt.h"

namespace adagbdt {
namespace {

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

}  // namespace adagbdt
