// Hands a trained booster's trees to one that only predicts, which LightGBM does by way of their text.
#include <charconv>

#include "boosting/gbdt.h"
#include "seam/api.h"
#include "seam/layout/host.h"
#include "support/parallel.h"

using namespace adagbdt;

namespace {

// A model's text keeps six digits of what predictions do not use. Without the same loss, a booster's
// importances would differ from those of its saved copy.
template <typename T>
void round_as_text(T* values, int count) {
  for (T* value = values; value < values + count; ++value) {
    char text[32];
    *std::to_chars(text, std::end(text) - 1, *value, std::chars_format::general, 6).ptr = '\0';
    double parsed = 0;
    lgb::Common::Atof(text, &parsed);
    *value = static_cast<T>(parsed);
  }
}

}  // namespace

// `to` was loaded from the text of `from` without its trees. `from` is only fit to be freed afterwards.
API adagbdt_move_trees(void* from, void* to, int rounds) {
  return guarded([&] {
    lgb::GBDT& loaded = Host(to).gbdt();
    auto& trees = loaded.models_;
    trees = std::move(Host(from).gbdt().models_);
    trees.resize(std::min(trees.size(), static_cast<size_t>(rounds) * loaded.num_tree_per_iteration_));
    loaded.num_init_iteration_ = loaded.num_iteration_for_pred_ =
        trees.size() / loaded.num_tree_per_iteration_;
    for_tasks(OMP_NUM_THREADS(), static_cast<int>(trees.size()), [&](int index, int) {
      lgb::Tree& tree = *trees[index];
      const int splits = tree.num_leaves() - 1;
      if (splits == 0 || tree.is_linear()) {  // the text changes more of these
        size_t length = 0;
        trees[index] = std::make_unique<lgb::Tree>(tree.ToString().c_str(), &length);
        return;
      }
      round_as_text(tree.split_gain_.data(), splits);
      round_as_text(tree.internal_value_.data(), splits);
      round_as_text(tree.internal_weight_.data(), splits);
      round_as_text(&tree.shrinkage_, 1);
    });
  });
}
