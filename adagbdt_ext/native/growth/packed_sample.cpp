#include "growth/packed_sample.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "support/random.h"
#include "support/scalar.h"

namespace adagbdt {
namespace {

// Scaled magnitudes sum to at most 2^30 and rounding adds at most 1 a row, so with fewer than 2^29 rows no
// sum over any subset leaves an int32, whatever the weights.
constexpr int kMostRows = 1 << 29;

// An odd number of cache lines in each column, so that the columns do not compete for the same cache sets.
size_t padded(int rows) { return static_cast<size_t>(ceil_div(rows, 64) | 1) * 64; }

// A power of two, which keeps unit hessians exact.
double scale_for(double mass) {
  constexpr int kLargestExponent = 120;  // within a float
  return mass > 0 ? std::ldexp(1.0, std::min(kLargestExponent, std::ilogb(0x1p30 / mass))) : 1;
}

size_t words_of(const std::vector<Panel>& panels, int rows) {
  size_t words = 0;
  for (const Panel& panel : panels) words += padded(rows) * words_per_row(panel.columns, panel.wide);
  return words;
}

// Returns where they end.
uint64_t* place_panels(std::vector<Panel>* panels, int rows, uint64_t* next) {
  for (Panel& panel : *panels) {
    panel.words = next;
    next += padded(rows) * words_per_row(panel.columns, panel.wide);
  }
  return next;
}

}  // namespace

bool PackedSample::choose_scales(const RowSample& sample) {
  drawn_ = sample.size();
  gradient_scale_ = scale_for(sample.gradient_mass());
  hessian_scale_ = scale_for(sample.hessian_mass());
  return sample.convex() && drawn_ < kMostRows;
}

void PackedSample::choose_columns(const BinTable& table, const std::vector<int>& features) {
  if (order_.empty()) {
    for (int c = 0; c < table.dense_columns(); ++c)
      zero_shares_.push_back(share_of_zeros(table.columns[c], table.rows));
    order_.resize(table.dense_columns());
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_sort(order_.begin(), order_.end(),
                     [&](int a, int b) { return zero_shares_[a] < zero_shares_[b]; });
  }
  std::vector<std::vector<int>> members(table.dense_columns());
  for (const int feature : features) {
    if (const int column = table.features[feature].column; column < table.dense_columns())
      members[column].push_back(feature);
  }
  const std::vector<UsedColumn> before = std::exchange(used_, {});
  place_.resize(members.size());
  panels_.clear();
  for (const bool wide : {false, true}) {
    const int begin = static_cast<int>(used_.size());
    for (const int index : order_) {
      if (table.columns[index].wide != wide || members[index].empty()) continue;
      place_[index] = static_cast<int>(used_.size());
      used_.push_back({index, table.columns[index].values, std::move(members[index])});
    }
    const int64_t count = used_.size() - begin;
    const int panels = ceil_div(count, wide ? kWidePanelColumns : kNarrowPanelColumns);
    for (int p = 0; p < panels; ++p)
      add_panel(begin + p * count / panels, begin + (p + 1) * count / panels, wide);
  }
  const auto same = [](const UsedColumn& a, const UsedColumn& b) { return a.index == b.index; };
  has_table_panels_ &= std::equal(used_.begin(), used_.end(), before.begin(), before.end(), same);
  bins_.reserve(2 *
                words_of(panels_, table.rows));  // enough for any layout, so it grows only with new columns
}

void PackedSample::add_panel(int first, int end, bool wide) {
  int stride = kNarrowStride;
  double zeros = 0;  // in a row
  for (int c = first; c < end; ++c) {
    stride = std::max(stride, used_[c].values + 8);
    zeros += zero_shares_[used_[c].index];
    used_[c].panel = static_cast<int>(panels_.size());
  }
  constexpr double kZerosWorthSkipping = 17;  // skipping costs a row about as much as this many bins
  panels_.push_back({{nullptr, end - first, wide, stride, zeros > kZerosWorthSkipping}, first});
}

// `whole` says that the tree has all columns, so that panels of the table would serve the next trees too.
PackedSample::Layout PackedSample::choose_layout(double share, bool whole) {
  // A tree on a wide table splits on few of its columns, so copying them all for partitioning never pays.
  constexpr size_t kMostCopiedColumns = 64;
  const bool wide = used_.size() > kMostCopiedColumns;
  // Copying many rows costs more than reading around the others. Picking few costs less than reading all, but
  // the table's panels cost memory and a few trees' savings, so they are filled only once small samples last.
  // A copy overwrites them, so a share near the limit keeps the layout that it has.
  const double many = (wide ? 0.3 : 0.6) - (has_table_panels_ ? 0.05 : 0),
               few = has_table_panels_ ? 0.1 : 0.05;
  constexpr int kLasting = 5;
  small_samples_ = share < few ? small_samples_ + 1 : 0;
  if (share == 1 || (whole && share > many)) return Layout::kInPlace;
  const bool picks = whole && small_samples_ >= (has_table_panels_ ? 1 : kLasting);
  return wide || picks ? Layout::kPanelsOnly : Layout::kPanelsAndColumns;
}

void PackedSample::fill_table_panels(const BinTable& table, int threads) {
  if (has_table_panels_) return;
  table_panels_ = panels_;
  place_panels(&table_panels_, table.rows, bins_.data());
  const int blocks = ceil_div(table.rows, kBlockRows);
  const auto fill = [&](Block task, int) {
    const Panel& panel = table_panels_[task.index / blocks];
    const int first_row = task.index % blocks * kBlockRows;
    ColumnData columns[kNarrowPanelColumns];
    for (int c = 0; c < panel.columns; ++c)
      columns[c] = table.columns[used_[panel.first + c].index].from(first_row);
    kernels().fill_panel(panel, columns, first_row, std::min(kBlockRows, table.rows - first_row));
  };
  for_blocks(threads, static_cast<int>(panels_.size()) * blocks, fill, 1);
  has_table_panels_ = true;
}

void PackedSample::lay_out(const BinTable& table, bool picked) {
  rows_.reserve(table.rows);
  pairs_.reserve(table.rows);
  weights_.reserve(table.rows);
  data_.clear();
  if (layout_ == Layout::kInPlace) {
    panels_ = table_panels_;
    for (const UsedColumn& column : used_) data_.push_back({table.columns[column.index], 1});
    return;
  }
  has_table_panels_ = picked;
  uint64_t* start = bins_.data() + (picked ? words_of(panels_, table.rows) : 0);
  auto* next = reinterpret_cast<uint8_t*>(place_panels(&panels_, size_, start));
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

// `place` is that of the block's first drawn row in the sample.
QuantisedTotals PackedSample::store_gradients(const RowSample& sample, Block block, const DrawnBlock& drawn,
                                              int place) {
  uint32_t* rows = rows_.data() + place;
  if (layout_ == Layout::kInPlace && !complete_) {
    kernels().list_rows(sample.kept(block), block.size, block.begin, rows);
    place = block.begin;
  } else if (place + drawn.size > numbered_) {
    std::iota(rows, rows + drawn.size, place);
  }
  return kernels().quantise(drawn, gradient_scale_, hessian_scale_, derive_key(sample.key(), 1), block.begin,
                            pairs_.data() + place, weighed_ ? weights_.data() + place : nullptr);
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
                        int threads, bool weighed) {
  if (!choose_scales(sample)) return false;
  size_ = sample.size();
  complete_ = sample.complete();
  weighed_ = weighed && !sample.exact();
  choose_columns(table, features);
  const bool whole = used_.size() == table.columns.size();
  layout_ = table.entries.empty() ? choose_layout(static_cast<double>(size_) / table.rows, whole)
                                  : Layout::kInPlace;
  const bool in_place = layout_ == Layout::kInPlace, picked = layout_ == Layout::kPanelsOnly && whole;
  if (in_place || picked) fill_table_panels(table, threads);
  lay_out(table, picked);

  std::vector<QuantisedTotals> blocks(ceil_div(table.rows, kBlockRows));
  for_blocks(threads, table.rows, [&](Block block, int) {
    DrawnBlock drawn;
    in_place ? sample.spread(block, &drawn) : sample.gather(block, &drawn);
    const int place = sample.place_of(block);
    blocks[block.index] = store_gradients(sample, block, drawn, place);
    for (size_t p = 0; picked && p < panels_.size(); ++p)
      kernels().pick_rows(table_panels_[p], block.begin, drawn, panels_[p], place);
    if (!in_place && !picked) copy_bins(table, block, sample.kept(block), drawn, place);
  });
  numbered_ = in_place && !complete_ ? 0 : std::max(numbered_, size_);
  return add_up(blocks);
}

bool PackedSample::add_up(const std::vector<QuantisedTotals>& blocks) {
  total_ = weight_ = 0;
  int coarse = 0;
  double variance = 0;
  for (const QuantisedTotals& block : blocks) {
    total_ += block.sum;
    weight_ += block.weight;
    coarse += block.coarse;
    variance += block.hessian_variance;
  }
  if (!weighed_) weight_ = weight_of(nullptr, size_);
  hessian_noise_ = variance / std::max(1, hessian_of(total_));
  // When a few rows hold nearly all the mass, the others round to noise.
  constexpr double kMostCoarse = 0.95;
  return coarse <= kMostCoarse * drawn_;
}

int64_t PackedSample::weight_of(const uint32_t* rows, int n) const {
  if (!weighed_) return n * static_cast<int64_t>(kWeightUnit);
  const uint32_t* weights = weights_.data();
  int64_t sum = 0;
#pragma GCC unroll 8
  for (int i = 0; i < n; ++i) sum += scalar<uint32_t>(weights[rows[i]]);
  return sum;
}

}  // namespace adagbdt
