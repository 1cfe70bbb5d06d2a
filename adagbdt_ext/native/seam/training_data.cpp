#include "seam/training_data.h"

#include "seam/bin_tables.h"
#include "seam/layout/storage.h"
#include "support/parallel.h"

namespace adagbdt {
namespace {

// Whether LightGBM's columns serve as they are.
bool bundles_pay(const lgb::Dataset& data) {
  double columns = data.num_feature_groups(), entries_per_row = columns;
  for (int feature = 0; feature < data.num_features(); ++feature) {
    const int group = data.Feature2Group(feature);
    const bool apart = data.IsMultiGroup(group);
    if (!apart && data.FeatureGroupNumBin(group) > kWideValues) return false;
    columns += apart;
    entries_per_row += apart;
    if (apart || Storage(data, group, -1).sparse)
      entries_per_row -= data.FeatureBinMapper(feature)->sparse_rate();
  }
  // A dense column costs every row and a sparse one its entries, at a higher price. A few spare columns never
  // matter. Every node searches every feature of a dense column, so bundles may not hide too many.
  constexpr double kColumnsPerEntry = 4, kSpareColumns = 32, kMostHidden = 2048;
  return columns <= kColumnsPerEntry * entries_per_row + kSpareColumns &&
         data.num_features() <= columns + kMostHidden;
}

}  // namespace

TrainingData::TrainingData(const lgb::Dataset& data) : data_(data), columns_(data.ValidFeatureIndices()) {
  for (int feature = 0; feature < features(); ++feature) {
    total_bins_ += mapper(feature).num_bin();
    fits_a_table_ &= stored_bins(mapper(feature)) < kWideValues;
  }
}

int TrainingData::feature_at(int column) const {
  const auto found = std::lower_bound(columns_.begin(), columns_.end(), column);
  return found != columns_.end() && *found == column ? static_cast<int>(found - columns_.begin()) : -1;
}

Feature TrainingData::describe(int feature) const {
  const lgb::BinMapper& bins = mapper(feature);
  const bool categorical = bins.bin_type() == lgb::CategoricalBin;
  int missing = bins.missing_type() == lgb::MissingType::NaN ? bins.num_bin() - 1 : bins.GetDefaultBin();
  if (categorical || bins.missing_type() == lgb::MissingType::None) missing = -1;
  return {0, 0, bins.num_bin(), static_cast<int>(bins.GetMostFreqBin()), missing, categorical};
}

const BinTable* TrainingData::table() {
  if (!table_ && fits_a_table_) table_ = bundles_pay(data_) ? bundled_table(*this) : unbundled_table(*this);
  return table_ ? &*table_ : nullptr;
}

void TrainingData::sample_bins(int count, float* out) const {
  for_tasks(OMP_NUM_THREADS(), features(), [&](int feature, int) {
    const std::unique_ptr<lgb::BinIterator> bins(data_.FeatureIterator(inner(feature)));
    float* values = out + static_cast<size_t>(column(feature)) * count;
    for (int64_t i = 0; i < count; ++i) values[i] = bins->Get(static_cast<int>(i * rows() / count));
  });
}

}  // namespace adagbdt
