// Packing a sample by distinct row. The integer sums are those that its own rows would give.
#include <numeric>

#include "growth/packed_sample.h"
#include "support/random.h"

namespace adagbdt {

bool PackedSample::merge(const DistinctRows& distinct, const RowSample& sample,
                         const std::vector<int>& features, int threads) {
  if (!choose_scales(sample)) return false;
  const BinTable& table = distinct.table;
  size_ = table.rows;
  merged_ = true;
  choose_columns(table, features);
  layout_ = Layout::kInPlace;
  fill_table_panels(table, threads);
  lay_out(table, false);
  std::iota(rows_.data() + numbered_, rows_.data() + size_, numbered_);
  numbered_ = size_;

  // Each thread sums into a sheet of its own. Past this many, adding up the sheets costs more than the rows.
  const int sheets = std::min<double>(threads, 2 / distinct.share());
  const auto sheet = [&](int thread) { return static_cast<size_t>(thread) * size_; };
  Pair* pairs = pairs_.reserve(sheet(sheets));
  uint32_t* weights = weights_.reserve(sheet(sheets));
  const bool bagged = !sample.complete();
  for_tasks(sheets, sheets, [&](int thread, int) {
    std::fill_n(pairs + sheet(thread), size_, 0);
    if (bagged) std::fill_n(weights + sheet(thread), size_, 0);
  });
  const uint64_t rounding_key = derive_key(sample.key(), 1);
  std::vector<QuantisedTotals> blocks(ceil_div(distinct.numbers.size(), kBlockRows));
  for_blocks(sheets, distinct.numbers.size(), [&](Block block, int thread) {
    DrawnBlock drawn;
    sample.gather(block, &drawn);
    Pair own_pairs[kBlockRows], *sums = pairs + sheet(thread);
    uint32_t own_weights[kBlockRows], *counts = weights + sheet(thread);
    blocks[block.index] = kernels().quantise(drawn, gradient_scale_, hessian_scale_, rounding_key,
                                             block.begin, own_pairs, own_weights);
    const uint32_t* numbers = distinct.numbers.data() + block.begin;
    for (int i = 0; i < drawn.size; ++i) sums[numbers[drawn.offset[i]]] += own_pairs[i];
    for (int i = 0; bagged && i < drawn.size; ++i) counts[numbers[drawn.offset[i]]] += own_weights[i];
  });
  for_blocks(threads, size_, [&](Block block, int) {
    const int begin = block.begin, end = begin + block.size;
    for (int other = 1; other < sheets; ++other) {
      kernels().add(pairs + begin, pairs + sheet(other) + begin, block.size);
      for (int row = begin; bagged && row < end; ++row) weights[row] += weights[sheet(other) + row];
    }
    for (int row = begin; !bagged && row < end; ++row)
      weights[row] = distinct.copies[row] * uint32_t(kWeightUnit);
  });
  return add_up(blocks);
}

}  // namespace adagbdt
