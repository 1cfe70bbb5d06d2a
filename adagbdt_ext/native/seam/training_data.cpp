#include "seam/training_data.h"

#include "support/parallel.h"

namespace adagbdt {
namespace {

constexpr int kNarrowValues = 1 << 8, kWideValues = 1 << 16;

int stored_bins(const lgb::BinMapper& mapper) { return mapper.num_bin() - (mapper.GetMostFreqBin() == 0); }

// `part` is a feature's place in a multi-valued group, whose features are stored apart, and otherwise -1.
struct Storage {
  Storage(const lgb::Dataset& data, int group, int part) {
    lgb::BinIterator* created = nullptr;
    dense = data.GetColWiseData(group, part, &bits, &sparse, &created);
    iterator.reset(created);
  }
  const void* dense;
  uint8_t bits = 0;
  bool sparse = false;
  std::unique_ptr<lgb::BinIterator> iterator;  // if sparse
};

Column read_column(const lgb::Dataset& data, int group, int part, int values, Buffer<uint8_t>* copy) {
  const auto [stored, bits, sparse, iterator] = Storage(data, group, part);
  const bool wide = values > kNarrowValues;
  if (!sparse && bits != 4) return {{stored, wide}, values};

  const int rows = data.num_data();
  uint8_t* out = copy->reserve(static_cast<size_t>(rows) * (wide ? 2 : 1));
  if (!sparse) {
    const auto* pairs = static_cast<const uint8_t*>(stored);
    for (int i = 0, count = ceil_div(rows, 2); i < count; ++i)
      out[2 * i] = pairs[i] & 15, out[2 * i + 1] = pairs[i] >> 4;
  } else if (wide) {
    for (int row = 0; row < rows; ++row) reinterpret_cast<uint16_t*>(out)[row] = iterator->RawGet(row);
  } else {
    for (int row = 0; row < rows; ++row) out[row] = iterator->RawGet(row);
  }
  return {{out, wide}, values};
}

}  // namespace

TrainingData::TrainingData(const lgb::Dataset& data) : data_(data), columns_(data.ValidFeatureIndices()) {
  double dense_columns = entries_per_row_ = data.num_feature_groups();
  int most_values = 0;
  for (int feature = 0; feature < features(); ++feature) {
    const lgb::BinMapper& bins = mapper(feature);
    const int group = data.Feature2Group(inner(feature));
    const bool apart = data.IsMultiGroup(group);
    total_bins_ += bins.num_bin();
    most_values = std::max(most_values, apart ? 1 + stored_bins(bins) : data.FeatureGroupNumBin(group));
    dense_columns += apart;
    entries_per_row_ += apart;
    if (apart || Storage(data, group, -1).sparse) entries_per_row_ -= bins.sparse_rate();
  }
  // A dense column costs every row, where LightGBM's sparse storage costs the entries. Ours is some four
  // times cheaper per entry, and a few spare columns never matter.
  constexpr double kColumnsPerEntry = 4, kSpareColumns = 32;
  fits_a_table_ =
      most_values <= kWideValues && dense_columns <= kColumnsPerEntry * entries_per_row_ + kSpareColumns;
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

void TrainingData::build_table() {
  struct Source {
    int group, part, values;
  };
  std::vector<Source> sources;
  BinTable table{rows(), std::vector<Feature>(features()), {}, {}};
  for (int index = 0; index < features(); ++index) {  // inner order: a group's features follow each other
    const int feature = feature_at(data_.RealFeatureIndex(index)), group = data_.Feature2Group(index);
    const int part = data_.Feature2SubFeature(index);
    const bool apart = data_.IsMultiGroup(group);
    if (apart || part == 0) sources.push_back({group, apart ? part : -1, 1});
    Feature& placed = table.features[feature] = describe(feature);
    placed.column = static_cast<int>(sources.size()) - 1;
    placed.origin = sources.back().values - placed.first_stored_bin();
    sources.back().values += stored_bins(mapper(feature));
  }
  table.columns.resize(sources.size());
  table.copies.resize(sources.size());
  for_tasks(OMP_NUM_THREADS(), static_cast<int>(sources.size()), [&](int c, int) {
    table.columns[c] =
        read_column(data_, sources[c].group, sources[c].part, sources[c].values, &table.copies[c]);
  });
  table_ = std::move(table);
}

const BinTable* TrainingData::table() {
  if (!table_ && fits_a_table_) build_table();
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
