#include "growth/packed_sample.h"

#include <cmath>

#include "support/random.h"

namespace adagbdt {
namespace {

// Scaled magnitudes sum to at most 2^30 and rounding adds at most 1 a row, so with fewer than 2^29 rows no
// sum over any subset leaves an int32, whatever the weights.
constexpr int kMostRows = 1 << 29;

constexpr size_t kMostCopiedColumns = 64;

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
      used_.push_back({index, std::move(members[index])});
    }
    const int64_t count = used_.size() - begin;
    const int panels = ceil_div(count, wide ? kWidePanelColumns : kNarrowPanelColumns);
    for (int p = 0; p < panels; ++p) {
      const int first = begin + p * count / panels, end = begin + (p + 1) * count / panels;
      int stride = kNarrowStride;
      for (int c = first; c < end; ++c) stride = std::max(stride, table.columns[used_[c].index].values + 8);
      panels_.push_back({{nullptr, end - first, wide, stride}, first});
    }
  }
}

void PackedSample::lay_out(const BinTable& table) {
  // An odd number of cache lines, so that the columns do not compete for the same cache sets.
  const size_t rows = static_cast<size_t>(ceil_div(size_, 64) | 1) * 64;
  size_t bytes = 0, words = 0;
  for (const Panel& panel : panels_) {
    bytes += rows * panel.columns * (panel.wide ? 2 : 1);
    words += rows * words_per_row(panel.columns, panel.wide);
  }
  uint64_t* next_word = panel_memory_.reserve(words);
  for (Panel& panel : panels_) {
    panel.words = next_word;
    next_word += rows * words_per_row(panel.columns, panel.wide);
  }
  by_column_ = !complete_ && used_.size() <= kMostCopiedColumns;
  if (!complete_) weights_.reserve(rows);
  uint8_t* next_byte = by_column_ ? column_memory_.reserve(bytes) : nullptr;
  data_.clear();
  for (const Panel& panel : panels_) {
    const int width = panel.wide ? 2 : 1, row_values = words_per_row(panel.columns, panel.wide) * 8 / width;
    for (int c = 0; c < panel.columns; ++c) {
      if (complete_) {
        data_.push_back({table.columns[used_[panel.first + c].index], 1});
      } else if (by_column_) {
        data_.push_back({{next_byte, panel.wide}, 1});
        next_byte += rows * width;
      } else {
        data_.push_back({{reinterpret_cast<uint8_t*>(panel.words + 1) + c * width, panel.wide}, row_values});
      }
    }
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
  lay_out(table);

  const Kernels& run = kernels();
  const uint64_t rounding_key = derive_key(sample.key(), 1);
  std::vector<QuantisedTotals> blocks(ceil_div(table.rows, kBlockRows));
  sample.for_each_block(threads, [&](Block block, const DrawnBlock& drawn, int place) {
    Pair pairs[kBlockRows];
    uint32_t unused_weights[kBlockRows];
    blocks[block.index] = run.quantise(drawn, gradient_scale_, hessian_scale_, rounding_key, block.begin,
                                       pairs, complete_ ? unused_weights : weights_.data() + place);
    constexpr int kStagedBytes = kBlockRows + 64;  // per one-byte column; padded to spread the cache sets
    alignas(64) uint8_t staged[kNarrowPanelColumns * kStagedBytes];
    for (const Panel& panel : panels_) {
      const size_t width = panel.wide ? 2 : 1;
      ColumnData sources[kNarrowPanelColumns], columns[kNarrowPanelColumns];
      void* out[kNarrowPanelColumns];
      for (int c = 0; c < panel.columns; ++c) {
        auto* column = static_cast<uint8_t*>(const_cast<void*>(data_[panel.first + c].data));
        out[c] = complete_ || by_column_ ? column + place * width : staged + c * width * kStagedBytes;
        sources[c] = table.columns[used_[panel.first + c].index];
        columns[c] = {out[c], panel.wide};
      }
      if (!complete_)
        run.compress(sources, panel.columns, block.begin, sample.kept(block), block.size, drawn, out);
      run.fill_panel(panel, pairs, columns, place, drawn.size);
    }
  });
  total_ = 0;
  int coarse = 0;
  double variance = 0;
  for (const QuantisedTotals& block : blocks) {
    total_ += block.sum;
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
