#include "growth/packed_sample.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "support/random.h"

namespace adagbdt {
namespace {

// Scaled magnitudes sum to at most 2^30 and rounding adds at most 1 a row, so with fewer than 2^29 rows no
// sum over any subset leaves an int32, whatever the weights.
constexpr int kMostRows = 1 << 29;

PackedSample::Layout choose_layout(const BinTable& table, const RowSample& sample, size_t columns) {
  constexpr size_t kMostCopiedColumns = 64;
  // Beyond this share of the rows, copying them costs more than reading around the others. Copies of a narrow
  // table pay for longer, because its partitioning matters more.
  const double largest_copy = columns <= kMostCopiedColumns ? 0.6 : 0.2;
  const bool lasting = columns == table.columns.size();
  if (sample.complete() || (lasting && sample.size() > largest_copy * table.rows))
    return PackedSample::Layout::kInPlace;
  return columns <= kMostCopiedColumns ? PackedSample::Layout::kPanelsAndColumns
                                       : PackedSample::Layout::kPanelsOnly;
}

// An odd number of cache lines in each column, so that the columns do not compete for the same cache sets.
size_t padded(int rows) { return static_cast<size_t>(ceil_div(rows, 64) | 1) * 64; }

// A power of two, which keeps unit hessians exact.
double scale_for(double mass) {
  constexpr int kLargestExponent = 120;  // within a float
  return mass > 0 ? std::ldexp(1.0, std::min(kLargestExponent, std::ilogb(0x1p30 / mass))) : 1;
}

}  // namespace

void PackedSample::choose_columns(const BinTable& table, const std::vector<int>& features) {
  std::vector<std::vector<int>> members(table.columns.size());
  for (const int feature : features) members[table.features[feature].column].push_back(feature);
  used_.clear();
  place_.resize(table.columns.size());
  panels_.clear();
  for (const bool wide : {false, true}) {
    const int begin = static_cast<int>(used_.size());
    for (int index = 0; index < static_cast<int>(members.size()); ++index) {
      if (table.columns[index].wide != wide || members[index].empty()) continue;
      place_[index] = static_cast<int>(used_.size());
      used_.push_back({index, table.columns[index].values, std::move(members[index])});
    }
    const int64_t count = used_.size() - begin;
    const int panels = ceil_div(count, wide ? kWidePanelColumns : kNarrowPanelColumns);
    for (int p = 0; p < panels; ++p) {
      const int first = begin + p * count / panels, end = begin + (p + 1) * count / panels;
      int stride = kNarrowStride;
      for (int c = first; c < end; ++c) {
        stride = std::max(stride, used_[c].values + 8);
        used_[c].panel = static_cast<int>(panels_.size());
      }
      panels_.push_back({{nullptr, end - first, wide, stride}, first});
    }
  }
}

void PackedSample::place_panels(Buffer<uint64_t>* memory, int rows) {
  size_t words = 0;
  for (const Panel& panel : panels_) words += padded(rows) * words_per_row(panel.columns, panel.wide);
  uint64_t* next = memory->reserve(words);
  for (Panel& panel : panels_) {
    panel.words = next;
    next += padded(rows) * words_per_row(panel.columns, panel.wide);
  }
}

void PackedSample::borrow_table(const BinTable& table, int threads) {
  std::vector<int> indices;
  data_.clear();
  for (const UsedColumn& column : used_) {
    indices.push_back(column.index);
    data_.push_back({table.columns[column.index], 1});
  }
  const bool filled = indices == std::exchange(in_table_panels_, {});
  place_panels(&table_panels_, table.rows);
  const int blocks = ceil_div(table.rows, kBlockRows);
  const auto fill = [&](Block task, int) {
    const Panel& panel = panels_[task.index / blocks];
    const int first_row = task.index % blocks * kBlockRows;
    ColumnData columns[kNarrowPanelColumns];
    for (int c = 0; c < panel.columns; ++c) columns[c] = data_[panel.first + c].from(first_row);
    kernels().fill_panel(panel, columns, first_row, std::min(kBlockRows, table.rows - first_row));
  };
  if (!filled) for_blocks(threads, static_cast<int>(panels_.size()) * blocks, fill, 1);
  in_table_panels_ = std::move(indices);
}

void PackedSample::make_room_for_copies() {
  place_panels(&copied_panels_, size_);
  size_t bytes = 0;
  for (const Panel& panel : panels_) bytes += padded(size_) * panel.columns * (panel.wide ? 2 : 1);
  uint8_t* next = layout_ == Layout::kPanelsAndColumns ? copied_columns_.reserve(bytes) : nullptr;
  data_.clear();
  for (const Panel& panel : panels_) {
    const int width = panel.wide ? 2 : 1, row_values = words_per_row(panel.columns, panel.wide) * 8 / width;
    for (int c = 0; c < panel.columns; ++c) {
      if (layout_ == Layout::kPanelsOnly) {
        data_.push_back({ColumnData{panel.words, panel.wide}.from(c), row_values});
      } else {
        data_.push_back({{next, panel.wide}, 1});
        next += padded(size_) * width;
      }
    }
  }
}

QuantisedTotals PackedSample::store_gradients(const DrawnBlock& drawn, uint64_t key, int first_row,
                                              int place) {
  const auto quantise = [&](Pair* pairs, uint32_t* weights) {
    return kernels().quantise(drawn, gradient_scale_, hessian_scale_, key, first_row, pairs, weights);
  };
  uint32_t *rows = rows_.data() + place, weights[kBlockRows];
  if (complete_ || layout_ != Layout::kInPlace) {
    std::iota(rows, rows + drawn.size, place);
    return quantise(pairs_.data() + place, complete_ ? weights : weights_.data() + place);
  }
  Pair pairs[kBlockRows];
  const QuantisedTotals totals = quantise(pairs, weights);
  for (int i = 0, size = drawn.size; i < size; ++i) {
    const uint32_t row = rows[i] = first_row + drawn.offset[i];
    pairs_.data()[row] = pairs[i];
    weights_.data()[row] = weights[i];
  }
  return totals;
}

void PackedSample::copy_bins(const BinTable& table, Block block, const uint64_t* kept,
                             const DrawnBlock& drawn, int place) {
  constexpr int kStagedBytes = kBlockRows + 64;  // per one-byte column; padded to spread the cache sets
  alignas(64) uint8_t staged[kNarrowPanelColumns * kStagedBytes];
  for (const Panel& panel : panels_) {
    ColumnData sources[kNarrowPanelColumns], copies[kNarrowPanelColumns];
    for (int c = 0; c < panel.columns; ++c) {
      sources[c] = table.columns[used_[panel.first + c].index].from(block.begin);
      copies[c] = layout_ == Layout::kPanelsOnly ? ColumnData{staged, panel.wide}.from(c * kStagedBytes)
                                                 : data_[panel.first + c].from(place);
    }
    kernels().compress(sources, panel.columns, kept, block.size, drawn, copies);
    kernels().fill_panel(panel, copies, place, drawn.size);
  }
}

bool PackedSample::pack(const BinTable& table, const RowSample& sample, const std::vector<int>& features,
                        int threads) {
  if (!sample.convex() || sample.size() >= kMostRows) return false;
  size_ = sample.size();
  complete_ = sample.complete();
  gradient_scale_ = scale_for(sample.gradient_mass());
  hessian_scale_ = scale_for(sample.hessian_mass());
  choose_columns(table, features);
  layout_ = choose_layout(table, sample, used_.size());
  const bool in_place = layout_ == Layout::kInPlace;
  in_place ? borrow_table(table, threads) : make_room_for_copies();
  rows_.reserve(size_);
  pairs_.reserve(in_place ? table.rows : size_);
  if (!complete_) weights_.reserve(in_place ? table.rows : size_);

  const uint64_t rounding_key = derive_key(sample.key(), 1);
  std::vector<QuantisedTotals> blocks(ceil_div(table.rows, kBlockRows));
  sample.for_each_block(threads, [&](Block block, const DrawnBlock& drawn, int place) {
    blocks[block.index] = store_gradients(drawn, rounding_key, block.begin, place);
    if (!in_place) copy_bins(table, block, sample.kept(block), drawn, place);
  });
  total_ = weight_ = 0;
  int coarse = 0;
  double variance = 0;
  for (const QuantisedTotals& block : blocks) {
    total_ += block.sum;
    weight_ += block.weight;
    coarse += block.coarse;
    variance += block.hessian_variance;
  }
  hessian_noise_ = variance / std::max(1, hessian_of(total_));
  // When a few rows hold nearly all the mass, the others round to noise.
  constexpr double kMostCoarse = 0.95;
  return coarse <= kMostCoarse * size_;
}

int64_t PackedSample::weight_of(const uint32_t* rows, int n) const {
  if (complete_) return n * static_cast<int64_t>(kWeightUnit);
  const uint32_t* weights = weights_.data();
  int64_t sum = 0;
  for (int i = 0; i < n; ++i) sum += weights[rows[i]];
  return sum;
}

}  // namespace adagbdt
