#include "tables/pages.h"

#include <cmath>

#include "support/parallel.h"

namespace adagbdt {
namespace {

constexpr int kCategorical = 4, kKinds = 5;  // after the two bits of TreeView::Missing
// Clamping gives a page's first and last byte to the categories of other pages.
constexpr int kPageCategories = kPageTop - 1;
const double kBelowZero = std::nextafter(-double{kNearZero}, -1.0);

// The threshold that treats all values near zero as `threshold` treats zero.
double around_zero(double threshold) {
  return std::abs(threshold) > kNearZero ? threshold : threshold < 0 ? kBelowZero : kNearZero;
}

}  // namespace

Pages::Pages(const Table& table, const std::vector<TreeView>& trees, bool flush, int threads)
    : trees_(trees), run_(table.by_rows() ? Table::kRowsInCache : kRouteRows), places_(trees.size()) {
  std::vector<int> reading_at(static_cast<size_t>(table.columns()) * kKinds);
  const auto slot = [&](const TreeView& tree, int split) -> int& {
    const int kind = tree.categorical(split) ? kCategorical : tree.missing(split);
    return reading_at.at(static_cast<size_t>(tree.column[split]) * kKinds + kind);
  };
  for (const TreeView& tree : trees) {
    for (int split = 0; split < tree.leaves - 1; ++split) ++slot(tree, split);
  }
  // In the order of the columns, since neighbours may share cache lines.
  for (size_t i = 0; i < reading_at.size(); ++i) {
    const int uses = std::exchange(reading_at[i], readings_.size());
    if (uses == 0) continue;
    Reading& reading = readings_.emplace_back();
    reading.column = i / kKinds, reading.kind = i % kKinds;
    reading.uses.reserve(uses);
  }
  for (int tree = 0; tree < static_cast<int>(trees.size()); ++tree) {
    places_[tree].resize(trees[tree].leaves - 1);
    for (int split = 0; split < trees[tree].leaves - 1; ++split) {
      const int reading = places_[tree][split].reading = slot(trees[tree], split);
      readings_[reading].uses.push_back({trees[tree].threshold[split], tree, split});
    }
  }
  std::vector<Tally> tallies(threads);
  for_tasks(threads, readings_.size(), [&](int index, int thread) {
    Reading* reading = &readings_[index];
    reading->kind == kCategorical ? find_categories(table, reading)
                                  : find_edges(table, flush, &tallies[thread], reading);
  });
  for (Reading& reading : readings_) reading.first_page = std::exchange(count_, count_ + reading.pages);
}

void Pages::find_edges(const Table& table, bool flush, Tally* tally, Reading* reading) {
  const bool zero_is_missing = reading->kind == TreeView::kZero;
  std::vector<double> thresholds;
  thresholds.reserve(reading->uses.size() + 2);
  for (const Use& use : reading->uses)
    thresholds.push_back(flush || zero_is_missing ? around_zero(use.threshold) : use.threshold);
  if (zero_is_missing) thresholds.insert(thresholds.end(), {kBelowZero, kNearZero});  // a code of its own
  // LightGBM never splits at 0, which a tally cannot count.
  if (std::count(thresholds.begin(), thresholds.end(), 0.0) > 0) return;
  tally->count(thresholds.data(), thresholds.size());
  if (tally->nans > 0) return;
  std::vector<double> edges = tally->values;
  for (size_t i = 0; i < reading->uses.size(); ++i)
    places_[reading->uses[i].tree][reading->uses[i].split].edge = edges_below(edges, thresholds[i]);
  if (edges.size() + 1 >= kTied) return;
  const bool nan_is_missing = reading->kind == TreeView::kNan;
  const int nan_code = nan_is_missing ? edges.size() + 1 : edges_below(edges, 0);
  if (zero_is_missing || nan_is_missing) reading->missing = nan_code;
  reading->pages = ceil_div(edges.size(), kPageTop);
  reading->binner = Binner::numeric(table, reading->column, std::move(edges), nan_code);
}

void Pages::find_categories(const Table& table, Reading* reading) const {
  constexpr size_t kMostCategories = 1 << 22;  // bounds `code_of`
  std::vector<int> categories, &code_of = reading->code_of;
  bool fits = true;
  for (const Use& use : reading->uses) {
    trees_[use.tree].for_left_categories(use.split, [&](size_t category) {
      if (!(fits &= category < kMostCategories)) return;
      if (category >= code_of.size()) code_of.resize(category + 1);
      if (code_of[category]) return;
      categories.push_back(category);
      code_of[category] = categories.size();
    });
  }
  if (!fits || categories.size() >= kTied) return;
  reading->pages = ceil_div(categories.size(), kPageCategories);
  reading->binner = Binner::categorical(table, reading->column, categories);
}

bool Pages::usable() const {
  return std::all_of(readings_.begin(), readings_.end(),
                     [](const Reading& r) { return r.binner.has_value(); });
}

Rule Pages::rule(int tree, int split) const {
  const auto [reading, edge] = places_[tree][split];
  const int first = edge % kPageTop + 1, last = kPageMissing - trees_[tree].default_left(split);
  return {readings_[reading].first_page + edge / kPageTop, first, last - first + 1, -1, false, nullptr};
}

void Pages::add_sets(int tree, int split, std::vector<Set>* sets) const {
  const Reading& reading = readings_[places_[tree][split].reading];
  const size_t first = sets->size();
  trees_[tree].for_left_categories(split, [&](int category) {
    const int index = reading.code_of[category] - 1;
    const int page = reading.first_page + index / kPageCategories, byte = index % kPageCategories + 1;
    size_t at = first;
    while (at < sets->size() && (*sets)[at].page != page) ++at;
    if (at == sets->size()) sets->push_back({page, {}});
    (*sets)[at].bits[byte / 8] |= 1 << byte % 8;
  });
}

void Pages::fill(int first_row, int n, uint8_t* out) const {
  alignas(64) uint16_t codes[kBlockRows];
  for (int done = 0; done < n; done += run_) {
    const int size = std::min(run_, n - done);
    uint8_t* bytes = out + done;
    for (const Reading& reading : readings_) {
      reading.binner->bin(first_row + done, size, codes);
      const int codes_per_page = reading.kind == kCategorical ? kPageCategories : kPageTop;
      for (int page = 0; page < reading.pages; ++page, bytes += kRouteRows)
        binning_kernels().fill_page(codes, size, page * codes_per_page, reading.missing, bytes);
    }
  }
}

}  // namespace adagbdt
