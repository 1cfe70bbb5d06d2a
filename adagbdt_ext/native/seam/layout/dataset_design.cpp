#include "seam/layout/dataset_design.h"

#include <LightGBM/dataset_loader.h>
#include <LightGBM/network.h>

#include "seam/bundles.h"
#include "seam/layout/bin_mapper.h"
#include "support/stock_sample.h"

namespace LightGBM {
void CheckSampleSize(size_t sample_rows, size_t rows);  // exported from dataset_loader.cpp
}

namespace adagbdt {
namespace {

using Mappers = std::vector<std::unique_ptr<lgb::BinMapper>>;

// LightGBM would clear every column's memory on one thread.
std::unique_ptr<lgb::Dataset> without_room(int rows) {
  auto dataset = std::make_unique<lgb::Dataset>(rows);
  dataset->num_data_ = 1;
  return dataset;
}

bool covered(const AnyTable& table, const lgb::Config& config) {
  const auto& limits = config.max_bin_by_feature;
  const bool sound_limits = limits.empty() || (static_cast<int>(limits.size()) == table.columns &&
                                               *std::min_element(limits.begin(), limits.end()) > 1);
  return sound_limits && !config.linear_tree && config.device_type == "cpu" &&
         lgb::Network::num_machines() == 1;
}

// LightGBM refuses these too, but in a way that ends the process.
void refuse_monotone_categories(const lgb::Config& config, const std::unordered_set<int>& categorical) {
  for (const size_t column : categorical) {
    if (column < config.monotone_constraints.size() && config.monotone_constraints[column] != 0)
      throw std::runtime_error(
          "The output cannot be monotone with respect to categorical features, such as column " +
          std::to_string(column));
  }
}

// Dataset::Construct gets the mappers in the bundles' order and makes a group of each, which settles all
// that goes by feature. What goes by column or by group is then put right.
void assemble(Mappers mappers, const std::vector<Bundle>& bundles,
              const std::vector<std::vector<double>>& forced, lgb::Config config, lgb::Dataset* data) {
  Mappers ordered;
  for (const Bundle& bundle : bundles) {
    for (const int column : bundle.columns) ordered.push_back(std::move(mappers[column]));
  }
  ordered.resize(mappers.size());
  config.enable_bundle = false;
  data->Construct(&ordered, ordered.size(), forced, nullptr, nullptr, nullptr, 0, 0, config);

  const auto singles = std::exchange(data->feature_groups_, {});
  data->num_groups_ = bundles.size();
  data->used_feature_map_.assign(mappers.size(), -1);
  data->group_bin_boundaries_ = {0};
  data->group_feature_start_.clear(), data->group_feature_cnt_.clear();
  for (int group = 0, feature = 0; group < data->num_groups_; ++group) {
    const Bundle& bundle = bundles[group];
    data->group_feature_start_.push_back(feature), data->group_feature_cnt_.push_back(bundle.columns.size());
    Mappers members;
    for (const int column : bundle.columns) {
      data->used_feature_map_[column] = feature, data->real_feature_idx_[feature] = column;
      data->feature2group_[feature] = group, data->feature2subfeature_[feature] = members.size();
      members.push_back(std::move(singles[feature++]->bin_mappers_[0]));
    }
    data->feature_groups_.push_back(
        std::make_unique<lgb::FeatureGroup>(members.size(), bundle.apart, &members, 1, group));
    data->group_bin_boundaries_.push_back(data->group_bin_boundaries_.back() +
                                          data->feature_groups_.back()->num_total_bin_);
  }
  for (size_t column = 0; column < mappers.size(); ++column)
    data->feature_names_.push_back("Column_" + std::to_string(column));
}

}  // namespace

std::unique_ptr<lgb::Dataset> design_dataset(const AnyTable& table, const lgb::Config& config, int threads) {
  const lgb::PredictFunction no_predictions;
  const lgb::DatasetLoader loader(config, no_predictions, 1, nullptr);
  const std::unordered_set<int>& categorical = loader.categorical_features_;
  refuse_monotone_categories(config, categorical);
  if (!covered(table, config)) return nullptr;
  const auto forced =
      lgb::DatasetLoader::GetForcedBins(config.forcedbins_filename, table.columns, categorical);
  StockSampler sampler(config.data_random_seed);
  const std::vector<int>& rows =
      sampler.draw(table.rows, std::min(table.rows, config.bin_construct_sample_cnt));
  lgb::CheckSampleSize(rows.size(), table.rows);
  const int least_per_side = static_cast<double>(config.min_data_in_leaf * rows.size()) / table.rows;

  Mappers mappers(table.columns);
  std::vector<Footprint> footprints(table.columns);
  for_column_samples(table, rows, threads, [&](ColumnSample& sample) {
    const int column = sample.column;
    const int max_bin =
        config.max_bin_by_feature.empty() ? config.max_bin : config.max_bin_by_feature[column];
    mappers[column] =
        find_bins({config, categorical.count(column) > 0, max_bin, least_per_side, forced[column]}, &sample);
    footprints[column].column = column;
    if (!mappers[column]->is_trivial()) footprints[column] = footprint_of(*mappers[column], &sample);
  });
  loader.CheckCategoricalFeatureNumBin(mappers, config.max_bin, config.max_bin_by_feature);

  const auto trivial = [&](const Footprint& footprint) { return mappers[footprint.column]->is_trivial(); };
  footprints.erase(std::remove_if(footprints.begin(), footprints.end(), trivial), footprints.end());
  std::vector<Bundle> bundles;
  if (config.enable_bundle) {
    bundles = find_bundles(footprints, rows.size(), table.rows, config.is_enable_sparse, threads);
  } else {
    for (const Footprint& footprint : footprints) bundles.push_back({{footprint.column}});
  }
  auto dataset = without_room(table.rows);
  assemble(std::move(mappers), bundles, forced, config, dataset.get());
  return dataset;
}

std::unique_ptr<lgb::Dataset> design_like(const AnyTable& table, const lgb::Dataset& reference) {
  if (reference.has_raw() || reference.num_total_features() != table.columns) return nullptr;
  auto dataset = without_room(table.rows);
  dataset->CreateValid(&reference);
  return dataset;
}

}  // namespace adagbdt
