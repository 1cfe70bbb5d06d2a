// The split search on a categorical feature, by LightGBM's rules. Bin 0 holds the missing and the rare
// categories, and always goes right.
#include <numeric>

#include "growth/split_search.h"

namespace adagbdt {
namespace {

// Puts the places of the `ends` lowest and highest keys in order at the two ends of `order`.
void sort_ends(const float* keys, int count, int ends, int32_t* order) {
  if (count <= kMostSortedKeys) return search_kernels().sort_keys(keys, count, order);
  const auto before = [keys](int a, int b) { return keys[a] < keys[b] || (keys[a] == keys[b] && a < b); };
  std::iota(order, order + count, 0);
  std::partial_sort(order, order + ends, order + count, before);
  const std::reverse_iterator<int32_t*> top(order + count);
  const int rest = count - ends;
  std::partial_sort(top, top + std::min(ends, rest), top + rest, [&](int a, int b) { return before(b, a); });
}

struct Scratch {
  Buffer<int32_t> bins, order;
  Buffer<float> keys;
};

}  // namespace

bool SplitSearch::offer_categories(int feature, const Pair* cumulative, Candidate* best) const {
  const TreeSettings& settings = context_.settings;
  const CategorySettings& rules = settings.categories;
  const int bins = context_.table.features[feature].bins;
  const Steps split = steps(feature);
  const auto bin_at = [&](int bin) { return cumulative[bin] - cumulative[bin - 1]; };
  const double rows_per_hessian = rows_ / hessian_of(limits_.total);
  const auto rows_in = [&](Pair sums) {
    return static_cast<int64_t>(hessian_of(sums) * rows_per_hessian + 0.5);
  };
  const auto drawn = [&](int count) {
    return settings.random_thresholds ? constraints_.features.random_choice(feature, count) : -1;
  };
  const auto large_enough = [&](Pair side) { return hessian_of(side) >= limits_.least_hessian; };

  double top_gain = settings.min_gain + least_score_ * gain_per_score_;
  Pair top_left = 0;
  const auto improves = [&](Pair left) {
    const int smaller = std::min(hessian_of(left), hessian_of(limits_.total - left));
    const double chance =
        std::min(1.0, (smaller - limits_.least_hessian + 1.0) * chance_per_hessian(limits_));
    const double gain = chance * split.gain(context_.sums_of(left));
    if (!(gain > top_gain)) return false;
    top_gain = gain;
    top_left = left;
    return true;
  };

  // The left side is `size` bins: listed[order[start]], listed[order[start + step]] and so on.
  thread_local Scratch scratch;
  int32_t *listed = scratch.bins.reserve(bins), *order = scratch.order.reserve(bins);
  float* keys = scratch.keys.reserve(bins);
  int start = 0, step = 0, size = 0;
  if (!splits_by_sets(settings, context_.table.features[feature])) {
    order[0] = 0;
    for (int bin = 1, only = drawn(bins - 1); bin < bins; ++bin) {
      const Pair left = bin_at(bin);
      if ((only >= 0 && bin != only + 1) || !large_enough(left) || !large_enough(limits_.total - left))
        continue;
      if (improves(left)) listed[0] = bin, size = 1;
    }
  } else {
    const auto smoothing = static_cast<float>(rules.smoothing * context_.sample.hessian_scale() + 1e-3);
    const double least_hessian = (std::ceil(rules.smoothing) - 0.5) / rows_per_hessian;
    int count = search_kernels().list_categories(cumulative, bins - 1,
                                                 std::clamp<double>(std::ceil(least_hessian), 0, INT32_MAX),
                                                 smoothing, keys, listed);
    const int most = std::min(rules.most_left, (count + 1) / 2), only = drawn(most - 1);
    if (most == 0) return false;
    count = search_kernels().drop_middle(keys, listed, count, most);
    sort_ends(keys, count, most, order);
    for (const int way : {1, -1}) {
      const int from = way > 0 ? 0 : count - 1;
      Pair left = 0;
      int64_t left_rows = 0,
              tried_rows = 0;  // a set is tried only if it has a group's rows more than the last
      for (int i = 0; i < most; ++i) {
        const Pair sums = bin_at(listed[order[from + way * i]]);
        left += sums;
        left_rows += rows_in(sums);
        if (!large_enough(left)) continue;
        if (!large_enough(limits_.total - left) || rows_ - left_rows < rules.least_group_rows) break;
        if (left_rows - tried_rows < rules.least_group_rows) continue;
        tried_rows = left_rows;
        if ((only < 0 || i == only) && improves(left)) start = from, step = way, size = i + 1;
      }
    }
  }
  if (size == 0) return false;
  const double gain =
      (top_gain - settings.min_gain) * Steps::factor(settings, feature, constraints_.position.depth);
  if (!best->loses_to(gain, feature)) {
    best->note_rival(gain, feature);
    return true;
  }
  std::vector<uint32_t> left(size);
  for (int i = 0; i < size; ++i) left[i] = listed[order[start + step * i]];
  best->absorb({{feature, 0, false, std::move(left), gain}, top_left});
  return true;
}

}  // namespace adagbdt
