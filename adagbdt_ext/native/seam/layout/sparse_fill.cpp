// Fills a Dataset from a sparse table, at a cost that follows the stored values.
#include <numeric>

#include "seam/layout/dataset_fill.h"
#include "seam/value_bins.h"
#include "support/parallel.h"
#include "tables/binner.h"

namespace adagbdt {
namespace {

struct Target : BinStore {
  Target(const lgb::Dataset& data, int feature)
      : BinStore(data, feature), cells(static_cast<uint8_t*>(bin->get_data())) {
    if (mapper->bin_type() == lgb::CategoricalBin) return;
    edges = mapper->bin_upper_bound_.data();
    edge_count = mapper->num_bin() - 1 - (mapper->missing_type() == lgb::MissingType::NaN);
  }

  int bin_of(double value) const {
    return edges && !std::isnan(value) ? edges_below(edges, edge_count, value) : bin_of_value(*mapper, value);
  }

  void write(size_t row, uint32_t stored) const {
    if (bits == 8) {
      cells[row] = stored;
    } else if (bits == 4) {
      const int shift = row % 2 * 4;
      cells[row / 2] = (cells[row / 2] & 0xf0 >> shift) | stored << shift;
    } else if (bits == 16) {
      reinterpret_cast<uint16_t*>(cells)[row] = stored;
    } else {
      reinterpret_cast<uint32_t*>(cells)[row] = stored;
    }
  }

  uint8_t* cells;  // null if the storage is sparse
  const double* edges = nullptr;
  int edge_count = 0;
};

// What one stretch of the rows has for sparse storage. Its values are binned later, a feature at a time,
// while that feature's edges are in cache.
class ValueLists {
 public:
  // `room`: the most values of each feature.
  explicit ValueLists(const std::vector<int>& room = {}) : lists_(room.size()) {
    Stored* next = memory_.reserve(std::accumulate(room.begin(), room.end(), size_t{0}));
    for (size_t feature = 0; feature < room.size(); next += room[feature++]) lists_[feature] = {next, next};
  }

  void add(int feature, int row, double value) { *lists_[feature].second++ = {row, value}; }

  void append_binned(int feature, const Target& target, std::vector<BinStore::Entry>* entries) const {
    const auto [first, end] = lists_[feature];
    const size_t before = entries->size();
    entries->resize(before + (end - first));
    BinStore::Entry* const added = entries->data() + before;
    for (int i = 0; i < end - first; ++i)
      added[i] = {int{first[i].row}, target.bin_of(first[i].value) + target.offset};
    const auto common = [&](BinStore::Entry entry) {
      return entry.second == uint16_t(target.common + target.offset);
    };
    entries->erase(std::remove_if(entries->begin() + before, entries->end(), common), entries->end());
  }

 private:
  struct [[gnu::packed]] Stored {
    int row;
    double value;
  };
  Buffer<Stored> memory_;
  std::vector<std::pair<Stored*, Stored*>> lists_;
};

}  // namespace

void fill_sparse(const SparseTable& table, int threads, lgb::Dataset* dataset) {
  const int features = dataset->num_features();
  std::vector<Target> targets;
  targets.reserve(features);
  for (int feature = 0; feature < features; ++feature) targets.emplace_back(*dataset, feature);
  const int* const feature_at = dataset->used_feature_map_.data();
  // Features whose zeros are stored too. In a bundle the last value wins, so the order counts: LightGBM
  // writes these zeros after a CSR row's values, and among the others for CSC.
  std::vector<int> zeros_stored = dataset->feature_need_push_zeros_;
  const auto column_of = [&](int feature) { return dataset->RealFeatureIndex(feature); };
  if (table.from_csc)
    std::sort(zeros_stored.begin(), zeros_stored.end(),
              [&](int a, int b) { return column_of(a) < column_of(b); });

  const auto room_for = [&](Block stretch) {
    std::vector<int> room(features);
    for (int64_t i = table.starts[stretch.begin]; i < table.starts[stretch.begin + stretch.size]; ++i) {
      if (const int feature = feature_at[table.indices[i]]; feature >= 0) ++room[feature];
    }
    for (const int feature : zeros_stored) room[feature] = stretch.size;
    for (int feature = 0; feature < features; ++feature) room[feature] *= !targets[feature].cells;
    return room;
  };
  // Two rows share a byte of a four-bit column, so a stretch starts at an even one.
  const int stretch_rows = std::min<int64_t>(table.rows, int64_t{2} * ceil_div(table.rows, 2 * threads));
  std::vector<ValueLists> stretches(ceil_div(table.rows, stretch_rows));
  const auto fill = [&](Block block, int) {
    ValueLists& lists = stretches[block.index] = ValueLists(room_for(block));
    std::vector<int> last_row(zeros_stored.empty() ? 0 : features, -1);
    for (int row = block.begin; row < block.begin + block.size; ++row) {
      const auto put = [&](int feature, double value) {
        const Target& target = targets[feature];
        if (!target.cells) return lists.add(feature, row, value);
        if (const int bin = target.bin_of(value); bin != target.common)
          target.write(row, bin + target.offset);
      };
      auto next = zeros_stored.begin();
      const auto put_zeros_before = [&](int column) {
        for (; next != zeros_stored.end() && column_of(*next) < column; ++next) {
          if (last_row[*next] != row) put(*next, 0);
        }
      };
      table.for_entries(row, [&](int column, double value) {
        const int feature = feature_at[column];
        if (feature < 0) return;
        if (!last_row.empty()) last_row[feature] = row;
        if (table.from_csc) put_zeros_before(column);
        put(feature, value);
      });
      put_zeros_before(table.columns);
    }
  };
  for_blocks(threads, table.rows, fill, stretch_rows);
  constexpr int kFeaturesPerTask = 16;
  for_tasks(threads, ceil_div(features, kFeaturesPerTask), [&](int task, int) {
    std::vector<BinStore::Entry> entries;
    for (int feature = task * kFeaturesPerTask; feature < std::min(features, (task + 1) * kFeaturesPerTask);
         ++feature) {
      if (targets[feature].cells) continue;
      entries.clear();
      for (const ValueLists& lists : stretches) lists.append_binned(feature, targets[feature], &entries);
      targets[feature].load_sparse({{entries.data(), entries.data() + entries.size()}});
    }
  });
}

}  // namespace adagbdt
