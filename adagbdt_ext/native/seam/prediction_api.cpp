// The C function behind adagbdt_ext/tables/prediction.py.
#include "kernels/shapley.h"
#include "seam/api.h"
#include "seam/layout/model.h"
#include "seam/table_source.h"
#include "tables/forest.h"
#include "tables/plain_rows.h"
#include "tables/shapley.h"

using namespace adagbdt;

namespace {

enum Output { kConverted, kRaw, kLeaves, kContributions };  // as LightGBM's C API numbers them
enum Way { kDeclined, kWalked, kRouted, kExplained };

// Each row goes down each tree by itself.
void walk(const Model& model, const PlainRows& table, Output output, int threads, void* out) {
  const size_t columns = model.columns(), trees = model.trees().size(), classes = model.classes();
  table.for_each_block(threads, [&](Block block, const double* rows) {
    if (output == kLeaves) {
      int32_t* leaves = static_cast<int32_t*>(out) + block.begin * trees;
      for (size_t t = 0; t < trees; ++t) {
        for (int i = 0; i < block.size; ++i)
          leaves[i * trees + t] = model.trees()[t].leaf_of(rows + i * columns);
      }
      return;
    }
    double* scores = static_cast<double*>(out) + block.begin * classes;
    std::fill_n(scores, block.size * classes, 0);
    for (size_t t = 0, k = 0; t < trees; ++t, k = k + 1 < classes ? k + 1 : 0) {
      for (int i = 0; i < block.size; ++i)
        scores[i * classes + k] += model.trees()[t].leaf_value[model.trees()[t].leaf_of(rows + i * columns)];
    }
    if (output == kConverted) model.convert(scores, block.size);
  });
}

bool route(const Model& model, const AnyTable& table, bool flush, Output output, int threads, void* out) {
  const std::vector<TreeView>& trees = model.trees();
  if (!Forest::pays(table.rows, trees, threads)) return false;
  const Forest forest(table, trees, flush, threads);
  if (!forest.usable()) return false;
  if (output == kLeaves) {
    forest.find_leaves(static_cast<int32_t*>(out));
    return true;
  }
  auto* scores = static_cast<double*>(out);
  forest.sum(model.classes(), scores, [&](Block block) {
    if (output == kConverted)
      model.convert(scores + static_cast<size_t>(block.begin) * model.classes(), block.size);
  });
  return true;
}

bool explain(const Model& model, const PlainRows& table, int threads, size_t width, double* out) {
  static_assert(PlainRows::kMostRows <= kShapleyRows);
  const Explainer explainer(model.trees(), model.columns(), model.classes());
  if (!explainer.usable()) return false;
  table.for_each_block(threads, [&](Block block, const double* rows) {
    explainer.explain(rows, block.size, out + block.begin * width);
  });
  return true;
}

int64_t width_of(const Model& model, Output output) {
  if (output == kLeaves) return model.trees().size();
  return model.classes() * (output == kContributions ? model.columns() + int64_t{1} : 1);
}

}  // namespace

// `out` is (rows, width): doubles, or int32 for leaves. It is untouched if the way is kDeclined.
API adagbdt_predict(void* booster, const TableSource* source, const char* parameters, int start_iteration,
                    int iterations, Output output, int width, void* out, Way* way) {
  return guarded([&] {
    *way = kDeclined;
    const Model model(booster, start_iteration, iterations);
    if (!model.plain() || model.columns() != source->columns || width != width_of(model, output)) return;
    lgb::Config config;
    config.Set(lgb::Config::Str2Map(parameters));
    if (config.pred_early_stop) return;
    OMP_SET_NUM_THREADS(config.num_threads);
    const int threads = OMP_NUM_THREADS();
    if (const SparseTable* sparse = source->sparse) {
      if (output != kContributions && sparse->well_formed(threads) &&
          route(model, *sparse, sparse->from_csc, output, threads, out))
        *way = kRouted;
      return;
    }
    const bool flush = !source->stream, few = !Forest::pays(source->rows, {}, threads);
    // Setting up each column of a wide array would cost more than reading its few rows.
    const bool turned = few && source->is_array();
    const std::optional<Table> table = turned ? open_turned(*source) : open_table(*source);
    if (!table) return;
    const PlainRows plain{*table, turned, flush};
    if (output == kContributions) {
      if (explain(model, plain, threads, width, static_cast<double*>(out))) *way = kExplained;
      return;
    }
    *way = !few && route(model, *table, flush, output, threads, out) ? kRouted : kWalked;
    if (*way == kWalked) walk(model, plain, output, threads, out);
  });
}
