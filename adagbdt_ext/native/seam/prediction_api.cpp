// The C function behind adagbdt_ext/tables/prediction.py.
#include "seam/api.h"
#include "seam/layout/model.h"
#include "seam/table_source.h"
#include "tables/forest.h"

using namespace adagbdt;

namespace {

enum Output { kConverted, kRaw, kLeaves };  // as LightGBM's C API numbers them
enum Way { kDeclined, kWalked, kRouted };

// Calls body(block, rows) with a few rows at a time, as LightGBM's trees take them: doubles, row by row.
template <typename Body>
void for_plain_rows(const Table& table, bool flush, int threads, const Body& body) {
  constexpr int kMostRows = 64;
  const size_t columns = table.columns();
  const auto read = [&](Block block, int) {
    const std::unique_ptr<double[]> rows(new double[block.size * columns]);
    double buffer[kMostRows];
    for (size_t column = 0; column < columns; ++column) {
      const double* values = table.read(column, block.begin, block.size, buffer);
      for (int i = 0; i < block.size; ++i)
        rows[i * columns + column] = flush && std::abs(values[i]) <= kNearZero ? 0 : values[i];
    }
    body(block, rows.get());
  };
  for_blocks(threads, table.rows(), read, std::min(kMostRows, ceil_div(table.rows(), threads)));
}

// Each row goes down each tree by LightGBM's own code.
void walk(const Model& model, const Table& table, bool flush, Output output, int threads, void* out) {
  const size_t columns = table.columns(), trees = model.trees().size(), classes = model.classes();
  for_plain_rows(table, flush, threads, [&](Block block, const double* rows) {
    if (output == kLeaves) {
      int32_t* leaves = static_cast<int32_t*>(out) + block.begin * trees;
      for (size_t t = 0; t < trees; ++t) {
        for (int i = 0; i < block.size; ++i)
          leaves[i * trees + t] = model.trees()[t]->PredictLeafIndex(rows + i * columns);
      }
      return;
    }
    double* scores = static_cast<double*>(out) + block.begin * classes;
    std::fill_n(scores, block.size * classes, 0);
    for (size_t t = 0, k = 0; t < trees; ++t, k = k + 1 < classes ? k + 1 : 0) {
      for (int i = 0; i < block.size; ++i)
        scores[i * classes + k] += model.trees()[t]->Predict(rows + i * columns);
    }
    if (output == kConverted) model.convert(scores, block.size);
  });
}

bool route(const Model& model, const Table& table, bool flush, Output output, int threads, void* out) {
  if (!Forest::pays(table.rows(), {}, threads)) return false;  // too few rows for any trees
  const std::vector<TreeView> trees = model.views();
  if (!Forest::pays(table.rows(), trees, threads)) return false;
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

}  // namespace

// `out` is (rows, width): doubles, or int32 for leaves. It is untouched if the way is kDeclined.
API adagbdt_predict(void* booster, const TableSource* source, const char* parameters, int start_iteration,
                    int iterations, Output output, int width, void* out, Way* way) {
  return guarded([&] {
    *way = kDeclined;
    const Model model(booster, start_iteration, iterations);
    const int needed = output == kLeaves ? static_cast<int>(model.trees().size()) : model.classes();
    if (!model.plain() || model.columns() != source->columns || width != needed) return;
    const std::optional<Table> table = open_table(*source);
    if (!table) return;
    lgb::Config config;
    config.Set(lgb::Config::Str2Map(parameters));
    if (config.pred_early_stop) return;
    OMP_SET_NUM_THREADS(config.num_threads);
    const bool flush = !source->stream;
    *way = route(model, *table, flush, output, OMP_NUM_THREADS(), out) ? kRouted : kWalked;
    if (*way == kWalked) walk(model, *table, flush, output, OMP_NUM_THREADS(), out);
  });
}
