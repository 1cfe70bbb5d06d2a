#include "growth/sparse_rows.h"

#include <numeric>

#include "support/parallel.h"

namespace adagbdt {
namespace {

const Column& column_of(const BinTable& table, int feature) {
  return table.columns[table.features[feature].column];
}

// Fullest first among those of equal height, so that a strip's features tend to die out together.
std::vector<int> sparse_features_by_height(const BinTable& table) {
  std::vector<std::tuple<int, size_t, int>> ranked;
  for (int feature = 0; feature < static_cast<int>(table.features.size()); ++feature) {
    const Column& column = column_of(table, feature);
    if (column.entries) ranked.emplace_back(column.values, column.entries->size(), feature);
  }
  std::sort(ranked.begin(), ranked.end(), std::greater<>());
  std::vector<int> features;
  for (const auto& [values, entries, feature] : ranked) features.push_back(feature);
  return features;
}

void add_strip(const BinTable& table, const int* features, int size, Shard* shard) {
  Strip strip{shard->lines, column_of(table, features[0]).values - 1, size};
  for (int lane = 0; lane < size; ++lane) {
    const Feature& feature = table.features[strip.features[lane] = features[lane]];
    strip.ordered |= (!feature.categorical && feature.common_bin == 0 && feature.missing_bin < 0) << lane;
    shard->entries += column_of(table, features[lane]).entries->size();
  }
  shard->lines += strip.height;
  shard->strips.push_back(strip);
}

// A counting sort by row.
void fill_rows(const BinTable& table, Shard* shard) {
  const auto for_each_entry = [&](const auto& body) {
    for (const Strip& strip : shard->strips) {
      for (int lane = 0; lane < strip.size; ++lane) {
        const Column& column = column_of(table, strip.features[lane]);
        for (const Entry& entry : *column.entries)
          body(entry.row, (strip.first_line + column.values - 1u - entry.value) * kStripLanes + lane);
      }
    }
  };
  std::vector<size_t>& starts = shard->starts;
  starts.assign(table.rows + size_t{1}, 0);
  for_each_entry([&](int row, uint32_t) { ++starts[row]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  uint32_t* slots = shard->slots.reserve(shard->entries);
  for_each_entry([&](int row, uint32_t slot) { slots[--starts[row]] = slot; });
}

}  // namespace

std::vector<Shard> shard_sparse_columns(const BinTable& table, int threads) {
  const std::vector<int> features = sparse_features_by_height(table);
  const int count = static_cast<int>(features.size());
  double entries = 0;
  for (const Entries& column : table.entries) entries += column.size();
  // Every shard costs each row a mispredicted branch, which takes as long as this many entries.
  constexpr double kEntriesPerRow = 10, kMostShards = 64;
  std::vector<Shard> shards(
      static_cast<int>(std::clamp(entries / table.rows / kEntriesPerRow, 1., kMostShards)));
  const auto cheaper = [](const Shard& a, const Shard& b) {
    constexpr size_t kEntriesPerLine = 4 * kStripLanes;  // a line is scanned at many nodes
    return a.entries + kEntriesPerLine * a.lines < b.entries + kEntriesPerLine * b.lines;
  };
  for (int first = 0; first < count; first += kStripLanes) {
    add_strip(table, &features[first], std::min(kStripLanes, count - first),
              &*std::min_element(shards.begin(), shards.end(), cheaper));
  }
  for_tasks(threads, static_cast<int>(shards.size()), [&](int s, int) { fill_rows(table, &shards[s]); });
  return shards;
}

}  // namespace adagbdt
