#include "seam/layout/model.h"

#include "boosting/gbdt.h"

namespace adagbdt {
namespace {

// How the C API's Booster class ends.
struct BoosterSuffix {
  lgb::Config config;
  std::vector<void*> training_metrics, validation_metrics;
  void* objective;
  yamc::alternate::shared_mutex mutex;
};

}  // namespace

Model::Model(void* booster_handle, int start_iteration, int iterations)
    : host_(booster_handle), lock_(reinterpret_cast<BoosterSuffix*>(host_.api_config_)->mutex) {
  const int all = host_.trees().size() / classes(), first = std::clamp(start_iteration, 0, all);
  const int end = iterations > 0 && iterations < all - first ? first + iterations : all;
  trees_.reserve((end - first) * classes());
  for (int index = first * classes(), last = end * classes(); index < last; ++index) {
    const lgb::Tree& tree = *host_.gbdt().models_[index];
    linear_ |= tree.is_linear_;
    trees_.push_back({tree.num_leaves_, tree.left_child_.data(), tree.right_child_.data(),
                      tree.split_feature_.data(), tree.threshold_.data(), tree.decision_type_.data(),
                      tree.cat_boundaries_.data(), tree.cat_threshold_.data(), tree.leaf_value_.data(),
                      tree.internal_count_.data(), tree.leaf_count_.data()});
  }
}

int Model::columns() const { return host_.gbdt().max_feature_idx_ + 1; }

bool Model::plain() const {
  return !linear_ && !host_.gbdt().average_output_ && host_.gbdt().num_class_ == classes();
}

void Model::convert(double* scores, int rows) const {
  const lgb::ObjectiveFunction* objective = host_.objective();
  if (!objective) return;
  for (int row = 0, width = classes(); row < rows; ++row, scores += width)
    objective->ConvertOutput(scores, scores);
}

}  // namespace adagbdt
