// LightGBM's Dataset in our terms.
#pragma once

#include "growth/bin_table.h"
#include "seam/layout/host.h"

namespace adagbdt {

// Our features are the Dataset's usable columns in the user's order. LightGBM's inner order follows its
// bundling, which may differ between workers.
class TrainingData {
 public:
  explicit TrainingData(const lgb::Dataset& data);

  const lgb::Dataset& dataset() const { return data_; }
  int rows() const { return data_.num_data(); }
  int features() const { return static_cast<int>(columns_.size()); }
  int column(int feature) const { return columns_[feature]; }
  std::vector<int> columns(std::vector<int> features) const {
    for (int& feature : features) feature = columns_[feature];
    return features;
  }
  int feature_at(int column) const;  // -1 if the column is not usable
  int inner(int feature) const { return data_.InnerFeatureIndex(columns_[feature]); }
  const lgb::BinMapper& mapper(int feature) const { return *data_.FeatureBinMapper(inner(feature)); }
  Feature describe(int feature) const;  // without its place in the table
  double total_bins() const { return total_bins_; }

  // Built on first use; null if a feature has more bins than a column can hold.
  const BinTable* table();

  // The bins of evenly spread rows, as a (columns of the user's table, count) matrix.
  void sample_bins(int count, float* out) const;

 private:
  const lgb::Dataset& data_;
  std::vector<int> columns_;
  double total_bins_ = 0;
  bool fits_a_table_ = true;
  std::optional<BinTable> table_;
};

}  // namespace adagbdt
