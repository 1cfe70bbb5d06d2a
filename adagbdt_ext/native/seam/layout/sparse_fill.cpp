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

// What one thread has for sparse storage, from one stretch of the rows.
class alignas(64) EntryLists {
 public:
  void reserve(size_t count) { by_row_.reserve(count); }
  void add(int feature, int row, int stored) { by_row_.push_back({feature, {row, stored}}); }

  void sort_by_feature(int features) {
    starts_.assign(features + 2, 0);
    for (const auto& entry : by_row_) ++starts_[entry.first + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sorted_.resize(by_row_.size());
    for (const auto& [feature, entry] : std::exchange(by_row_, {})) sorted_[starts_[feature + 1]++] = entry;
  }

  BinStore::Run of(int feature) const {
    return {sorted_.data() + starts_[feature], sorted_.data() + starts_[feature + 1]};
  }

 private:
  std::vector<std::pair<int, BinStore::Entry>> by_row_;
  std::vector<BinStore::Entry> sorted_;
  std::vector<size_t> starts_;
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

  std::vector<EntryLists> entries(threads);
  for (EntryLists& part : entries) part.reserve(table.starts[table.rows] / threads * 9 / 8);
  std::vector<std::vector<int>> last_rows(threads, std::vector<int>(zeros_stored.empty() ? 0 : features, -1));
  for_blocks(threads, table.rows, [&](Block block, int thread) {
    std::vector<int>& last_row = last_rows[thread];
    for (int row = block.begin; row < block.begin + block.size; ++row) {
      const auto put = [&](int feature, double value) {
        const Target& target = targets[feature];
        const int bin = target.bin_of(value);
        if (bin == target.common) return;
        target.cells ? target.write(row, bin + target.offset)
                     : entries[thread].add(feature, row, bin + target.offset);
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
  });
  for_tasks(threads, threads, [&](int part, int) { entries[part].sort_by_feature(features); });
  constexpr int kFeaturesPerTask = 16;
  for_tasks(threads, ceil_div(features, kFeaturesPerTask), [&](int task, int) {
    std::vector<BinStore::Run> runs(threads);
    for (int feature = task * kFeaturesPerTask; feature < std::min(features, (task + 1) * kFeaturesPerTask);
         ++feature) {
      if (targets[feature].cells) continue;
      for (int part = 0; part < threads; ++part) runs[part] = entries[part].of(feature);
      targets[feature].load_sparse(runs);
    }
  });
}

}  // namespace adagbdt
