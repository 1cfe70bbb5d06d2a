#include "seam/bundles.h"

#include <LightGBM/utils/random.h>

#include <algorithm>
#include <cmath>

#include "seam/value_bins.h"
#include "support/parallel.h"
#include "support/stock_sample.h"

namespace adagbdt {
namespace {

using Order = std::vector<const Footprint*>;

// A bundle while it fills.
struct Draft {
  Draft(const Footprint& first, int sample_rows)
      : taken(first.rows.as_bits(sample_rows)), entries(taken.size) {
    bundle.columns.push_back(first.column);
  }

  // Stops counting beyond `limit`.
  int collisions(const RowSet& rows, int limit) const {
    int count = 0;
    for (size_t i = 0; i < rows.bits.size() && count <= limit; ++i) {
      if (const uint64_t both = rows.bits[i] & taken.bits[i]) count += __builtin_popcountll(both);
    }
    for (size_t i = 0; i < rows.list.size() && count <= limit; ++i)
      count += taken.bits[rows.list[i] / 64u] >> rows.list[i] % 64u & 1;
    return count;
  }

  // Adds the column if that keeps the bundle's collisions within `budget`, and its own within `most`.
  bool admit(const Footprint& column, int budget, int most) {
    const int limit = std::min(most, budget - (entries - taken.size)), count = collisions(column.rows, limit);
    if (count > limit) return false;
    bundle.columns.push_back(column.column);
    entries += column.rows.size;
    taken.size += column.rows.size - count;
    column.rows.mark(&taken.bits);
    return true;
  }

  Bundle bundle;
  RowSet taken;
  int entries;
};

int collision_budget(int sample_rows) { return sample_rows / 10000; }

// Each column tries the newest bundle with room, then a random few of the others.
std::vector<Draft> pack(const Order& order, int sample_rows, int seed) {
  constexpr int kMostOthers = 99;
  const int budget = collision_budget(sample_rows);
  StockSampler sampler(seed);
  std::vector<Draft> candidates;
  std::vector<Draft*> roomy;
  for (const Footprint* column : order) {
    roomy.resize(candidates.size());
    const int most_entries = sample_rows + budget - column->rows.size;
    int count = 0;
    for (Draft& candidate : candidates) roomy[count] = &candidate, count += candidate.entries <= most_entries;
    if (const int others = count - 1; others >= 0) {
      const std::vector<int>& drawn = sampler.draw(others, std::min(others, kMostOthers));
      const auto joins = [&](int index) {
        return roomy[index]->admit(*column, budget, column->rows.size / 2);
      };
      if (joins(others) || std::any_of(drawn.begin(), drawn.end(), joins)) continue;
    }
    candidates.emplace_back(*column, sample_rows);
  }
  return candidates;
}

Bundle pool(const std::vector<int>& members, const std::vector<Footprint>& columns, int sample_rows) {
  const auto footprint = [&](int column) -> const Footprint& {
    return *std::partition_point(columns.begin(), columns.end(),
                                 [&](const Footprint& f) { return f.column < column; });
  };
  Draft all(footprint(members[0]), sample_rows);
  const auto fits = [&](int column) {
    return all.admit(footprint(column), collision_budget(sample_rows), sample_rows);
  };
  return {members, !std::all_of(members.begin() + 1, members.end(), fits)};
}

}  // namespace

// Where the commonest bin is not zero's, LightGBM means to mark the rows outside it. But it pairs the
// nonzero rows with values that FindBin has meanwhile sorted, up to the count of those that are not NaN.
// The same bundles need the same pairing.
Footprint footprint_of(const LightGBM::BinMapper& mapper, ColumnSample* sample) {
  Footprint footprint{sample->column, sample->nonzero.size, std::move(sample->nonzero)};
  const uint32_t common = mapper.GetMostFreqBin();
  if (common == mapper.GetDefaultBin()) return footprint;
  footprint.rows = footprint.rows.as_bits(sample->rows);
  const std::vector<double> values = sample->values();
  Tally& tally = sample->tally;
  tally.count(values.data(), values.size());  // again, since finding the bins merged neighbouring doubles
  std::vector<uint8_t> is_common;
  for (size_t i = 0; i < tally.values.size(); ++i)
    is_common.insert(is_common.end(), tally.counts[i], bin_of_value(mapper, tally.values[i]) == common);
  for (size_t i = is_common.size(); i < values.size(); ++i)
    is_common.push_back(bin_of_value(mapper, values[i]) == common);
  RowSet rows{std::vector<uint64_t>(footprint.rows.bits.size()), 0};
  is_common.push_back(false);  // read after the last nonzero row
  for (int row = 0, next = 0; row < sample->rows; ++row) {
    const int nonzero = footprint.rows.bits[row / 64] >> row % 64 & 1, taken = !(nonzero & is_common[next]);
    rows.bits[row / 64] |= static_cast<uint64_t>(taken) << row % 64;
    rows.size += taken, next += nonzero;
  }
  if (rows.size > 0) footprint.rows = std::move(rows);
  return footprint;
}

std::vector<Bundle> find_bundles(const std::vector<Footprint>& columns, int sample_rows, int table_rows,
                                 bool pool_sparse, int threads) {
  constexpr double kLeastDensity = 0.4;
  const auto bundle = [&](const Order& order) {
    std::vector<Bundle> bundles;
    std::vector<int> sparse;
    for (const Draft& candidate : pack(order, sample_rows, table_rows)) {
      if (!pool_sparse || static_cast<double>(candidate.taken.size) / sample_rows >= kLeastDensity) {
        bundles.push_back(candidate.bundle);
      } else {
        sparse.insert(sparse.end(), candidate.bundle.columns.begin(), candidate.bundle.columns.end());
      }
    }
    if (!sparse.empty()) bundles.push_back(pool(sparse, columns, sample_rows));
    return bundles;
  };
  // The columns are tried as they come, and fullest first.
  std::vector<Bundle> tries[2];
  for_tasks(threads, 2, [&](int fullest_first, int) {
    Order order;
    for (const Footprint& column : columns) order.push_back(&column);
    if (fullest_first)
      std::stable_sort(order.begin(), order.end(),
                       [](auto* a, auto* b) { return a->nonzeros > b->nonzeros; });
    tries[fullest_first] = bundle(order);
  });
  std::vector<Bundle> best = std::move(tries[tries[1].size() < tries[0].size()]);

  LightGBM::Random random(table_rows);
  for (int i = 0, count = best.size(); i + 1 < count; ++i)
    std::swap(best[i], best[random.NextShort(i + 1, count)]);
  return best;
}

}  // namespace adagbdt
