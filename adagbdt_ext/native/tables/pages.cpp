#include "tables/pages.h"

#include <cmath>

#include "support/parallel.h"

namespace adagbdt {
namespace {

constexpr int kCategorical = 4;  // after the two bits of TreeView::Missing
// Clamping gives a page's first and last byte to the categories of other pages.
constexpr int kPageCategories = kPageTop - 1;
const double kBelowZero = std::nextafter(-double{kNearZero}, -1.0);

// The threshold that treats all values near zero as `threshold` treats zero.
double around_zero(double threshold) {
  return std::abs(threshold) > kNearZero ? threshold : threshold < 0 ? kBelowZero : kNearZero;
}

}  // namespace

Pages::Pages(const AnyTable& table, const std::vector<TreeView>& trees, bool flush, int threads)
    : trees_(trees), table_(table), flush_(flush), first_reading_(table.columns + 1), places_(trees.size()) {
  const auto kind_of = [](const TreeView& tree, int split) {
    return tree.categorical(split) ? kCategorical : tree.missing(split);
  };
  std::vector<uint8_t> kinds(table.columns);  // a bit for each
  for (const TreeView& tree : trees) {
    for (int split = 0; split < tree.leaves - 1; ++split)
      kinds.at(tree.column[split]) |= 1 << kind_of(tree, split);
  }
  // In the order of the columns, since neighbours may share cache lines.
  for (int column = 0; column < table.columns; ++column) {
    for (unsigned left = kinds[column]; left; left &= left - 1) {
      Reading& reading = readings_.emplace_back();
      reading.column = column, reading.kind = __builtin_ctz(left);
    }
    first_reading_[column + 1] = readings_.size();
  }
  const auto slot = [&](const TreeView& tree, int split) {
    int reading = first_reading_[tree.column[split]];
    while (readings_[reading].kind != kind_of(tree, split)) ++reading;
    return reading;
  };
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
    reading->kind == kCategorical ? find_categories(reading) : find_edges(&tallies[thread], reading);
  });
  for (Reading& reading : readings_) reading.first_page = std::exchange(count_, count_ + reading.pages);
}

void Pages::find_edges(Tally* tally, Reading* reading) {
  const bool zero_is_missing = reading->kind == TreeView::kZero;
  std::vector<double> thresholds;
  thresholds.reserve(reading->uses.size() + 2);
  for (const Use& use : reading->uses)
    thresholds.push_back(flush_ || zero_is_missing ? around_zero(use.threshold) : use.threshold);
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
  reading->binner = Binner::numeric(std::move(edges), nan_code, table_.fits_floats(reading->column));
}

void Pages::find_categories(Reading* reading) const {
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
  reading->binner = Binner::categorical(categories);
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

int Pages::Reading::first_code(int page) const {
  return page * (kind == kCategorical ? kPageCategories : kPageTop);
}

void Pages::fill_dense(int first_row, int n, uint8_t* out) const {
  alignas(64) uint16_t codes[kBlockRows];
  const int run = table_.dense->by_rows() ? Table::kRowsInCache : kRouteRows;
  for (int done = 0; done < n; done += run) {
    const int size = std::min(run, n - done);
    uint8_t* bytes = out + done;
    for (const Reading& reading : readings_) {
      reading.binner->bin(*table_.dense, reading.column, first_row + done, size, codes);
      for (int page = 0; page < reading.pages; ++page, bytes += kRouteRows)
        binning_kernels().fill_page(codes, size, reading.first_code(page), reading.missing, bytes);
    }
  }
}

void Pages::fill_sparse(int first_row, int n, uint8_t* out) const {
  const auto show = [&](const Reading& reading, double value, int row, int rows) {
    const int code = reading.binner->code(value);
    for (int page = 0; page < reading.pages; ++page) {
      const int byte =
          code == reading.missing ? kPageMissing : std::clamp(code - reading.first_code(page), 0, kPageTop);
      std::fill_n(out + (reading.first_page + page) * kRouteRows + row, rows, byte);
    }
  };
  for (const Reading& reading : readings_) show(reading, 0, 0, n);
  for (int row = 0; row < n; ++row) {
    table_.sparse->for_entries(first_row + row, [&](int column, double value) {
      for (int i = first_reading_[column]; i < first_reading_[column + 1]; ++i)
        show(readings_[i], value, row, 1);
    });
  }
}

void Pages::fill(int first_row, int n, uint8_t* out) const {
  table_.dense ? fill_dense(first_row, n, out) : fill_sparse(first_row, n, out);
}

}  // namespace adagbdt
