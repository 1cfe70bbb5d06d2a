// The C function behind adagbdt_ext/tables/binning.py.
#include "seam/api.h"
#include "seam/layout/dataset_design.h"
#include "seam/layout/dataset_fill.h"
#include "seam/table_source.h"

using namespace adagbdt;

// Does what LGBM_DatasetCreateFromMat does, or leaves `out` null for a table or settings that are not
// covered.
API adagbdt_bin_table(const TableSource* source, const char* parameters, const lgb::Dataset* reference,
                      lgb::Dataset** out) {
  return guarded([&] {
    lgb::Config config;
    config.Set(lgb::Config::Str2Map(parameters));
    OMP_SET_NUM_THREADS(config.num_threads);
    const int threads = OMP_NUM_THREADS();
    const auto build = [&](const AnyTable& table) {
      auto dataset = reference ? design_like(table, *reference) : design_dataset(table, config, threads);
      if (dataset && fill_dataset(table, threads, dataset.get())) *out = dataset.release();
    };
    if (source->sparse) {
      if (source->sparse->well_formed(threads)) build(*source->sparse);
    } else if (const std::optional<Table> table = open_table(*source)) {
      build(*table);
    }
  });
}
