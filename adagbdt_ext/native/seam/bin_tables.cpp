#include "seam/bin_tables.h"

#include "seam/layout/storage.h"
#include "seam/release.h"
#include "seam/tally.h"
#include "support/parallel.h"

namespace adagbdt {
namespace {

// One of LightGBM's columns.
struct Source {
  int group, part, values = 1;
  std::vector<int> features{};
};

// Also places the table's features in them.
std::vector<Source> find_sources(const TrainingData& data, BinTable* table) {
  const lgb::Dataset& dataset = data.dataset();
  std::vector<Source> sources;
  for (int index = 0; index < data.features();
       ++index) {  // inner order: a group's features follow each other
    const int feature = data.feature_at(dataset.RealFeatureIndex(index));
    const int group = dataset.Feature2Group(index), part = place_in_group(dataset, index);
    const bool apart = dataset.IsMultiGroup(group);
    if (apart || part == 0) sources.push_back({group, apart ? part : -1});
    Feature& placed = table->features[feature] = data.describe(feature);
    placed.column = static_cast<int>(sources.size()) - 1;
    placed.origin = sources.back().values - placed.first_stored_bin();
    sources.back().values += stored_bins(data.mapper(feature));
    sources.back().features.push_back(feature);
  }
  return sources;
}

Column spread(const Entries& entries, int rows, int values, Buffer<uint8_t>* copy) {
  const bool wide = values > kNarrowValues;
  const size_t bytes = static_cast<size_t>(rows) * (wide ? 2 : 1);
  uint8_t* out = copy->reserve(bytes);
  std::fill_n(out, bytes, 0);
  for (const Entry& entry : entries) entry.store(out, wide, 0);
  return {{out, wide}, values};
}

Column dense_column(const Storage& storage, int rows, int values, Buffer<uint8_t>* copy) {
  if (storage.sparse) return spread(storage.entries(rows), rows, values, copy);
  if (storage.bits != 4) return {{storage.dense, values > kNarrowValues}, values};
  uint8_t* out = copy->reserve(rows);
  const auto* pairs = static_cast<const uint8_t*>(storage.dense);
  for (int i = 0, count = ceil_div(rows, 2); i < count; ++i)
    out[2 * i] = pairs[i] & 15, out[2 * i + 1] = pairs[i] >> 4;
  return {{out, false}, values};
}

// The entries of each of the source's features, as if it had a column to itself.
std::vector<Entries> unbundle(const TrainingData& data, const Source& source, Entries all) {
  std::vector<Entries> parts(source.features.size());
  if (parts.size() == 1) {
    parts[0] = std::move(all);
    return parts;
  }
  std::vector<std::pair<int, uint32_t>> meanings(1);  // by value: the feature's place, and its own value
  for (size_t place = 0; place < parts.size(); ++place) {
    for (int value = 1; value <= stored_bins(data.mapper(source.features[place])); ++value)
      meanings.emplace_back(place, value);
  }
  for (const auto& [row, value] : all) parts[meanings[value].first].push_back({row, meanings[value].second});
  for (Entries& part : parts) part.shrink_to_fit();
  return parts;
}

}  // namespace

BinTable bundled_table(const TrainingData& data) {
  BinTable table{data.rows(), std::vector<Feature>(data.features()), {}, {}};
  const std::vector<Source> sources = find_sources(data, &table);
  table.columns.resize(sources.size());
  table.copies.resize(sources.size());
  for_tasks(OMP_NUM_THREADS(), static_cast<int>(sources.size()), [&](int c, int) {
    const Storage storage(data.dataset(), sources[c].group, sources[c].part);
    table.columns[c] = dense_column(storage, table.rows, sources[c].values, &table.copies[c]);
  });
  return table;
}

BinTable unbundled_table(const TrainingData& data) {
  BinTable table{data.rows(), std::vector<Feature>(data.features()), {}, {}};
  const std::vector<Source> sources = find_sources(data, &table);
  // An entry costs some three times what a row of a dense column does.
  const auto is_dense = [&](int feature) { return data.mapper(feature).sparse_rate() < 0.7; };
  int dense = 0, last = data.features();
  for (int index = 0; index < data.features(); ++index) {
    Feature& feature = table.features[index];
    feature.column = is_dense(index) ? dense++ : --last;
    feature.origin = 1 - feature.first_stored_bin();
  }
  table.columns.resize(data.features());
  table.copies.resize(dense);
  table.entries.resize(data.features() - dense);
  path_tally.sparse_columns += data.features() - dense;
  for_tasks(OMP_NUM_THREADS(), static_cast<int>(sources.size()), [&](int s, int) {
    const Source& source = sources[s];
    const Storage storage(data.dataset(), source.group, source.part);
    if (const int c = table.features[source.features[0]].column; c < dense && source.features.size() == 1) {
      table.columns[c] = dense_column(storage, table.rows, source.values, &table.copies[c]);
      return;
    }
    std::vector<Entries> parts = unbundle(data, source, storage.entries(table.rows));
    for (size_t place = 0; place < parts.size(); ++place) {
      const int feature = source.features[place], c = table.features[feature].column;
      const int values = 1 + stored_bins(data.mapper(feature));
      if (c < dense) {
        table.columns[c] = spread(parts[place], table.rows, values, &table.copies[c]);
      } else {
        table.entries[c - dense] = std::move(parts[place]);
        table.columns[c] = {{nullptr, values > kNarrowValues}, values, &table.entries[c - dense]};
      }
    }
  });
  return table;
}

}  // namespace adagbdt
