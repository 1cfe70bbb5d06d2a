#include "sampling/bag.h"

#include <cmath>
#include <numeric>

#include "kernels/rows.h"
#include "support/parallel.h"
#include "support/stock_random.h"

namespace adagbdt {
namespace {

int limit_for(double fraction) { return static_cast<int>(std::ceil(fraction * kStockNumbers)); }

void set_bits(int begin, int end, uint64_t* bits) {
  for (int next; begin < end; begin = next) {
    next = std::min(end, (begin | 63) + 1);
    bits[begin / 64] |= ~uint64_t{0} >> (64 - (next - begin)) << (begin % 64);
  }
}

}  // namespace

void Bag::draw(const BagSettings& settings, int rows, int threads) {
  const int units = settings.query_starts ? settings.queries : rows;
  for (size_t run = generators_.size(), runs = ceil_div(units, kBagRows); run < runs; ++run)
    generators_.push_back(static_cast<uint32_t>(settings.seed + run));
  bits_.resize(ceil_div(units, 64));
  std::vector<int> counts(generators_.size());
  const auto draw_run = [&](Block run, int) {
    counts[run.index] =
        row_kernels().draw_bag(&generators_[run.index], settings.label ? settings.label + run.begin : nullptr,
                               limit_for(settings.fraction), limit_for(settings.positive_fraction), run.size,
                               &bits_[run.begin / 64]);
  };
  for_blocks(threads, units, draw_run, kBagRows);
  size_ = std::accumulate(counts.begin(), counts.end(), 0);
  if (!settings.query_starts) return;

  std::vector<uint64_t> by_row(ceil_div(rows, 64));
  size_ = 0;
  for (int query = 0; query < units; ++query) {
    if (!(bits_[query / 64] >> (query % 64) & 1)) continue;
    set_bits(settings.query_starts[query], settings.query_starts[query + 1], by_row.data());
    size_ += settings.query_starts[query + 1] - settings.query_starts[query];
  }
  bits_ = std::move(by_row);
}

}  // namespace adagbdt
