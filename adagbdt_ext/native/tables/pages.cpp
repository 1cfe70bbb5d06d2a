#include "tables/pages.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "support/parallel.h"

namespace adagbdt {
namespace {

using Question = Questions::Question;
constexpr int kCategorical = Questions::kCategorical;
// Clamping gives a page's first and last bytes to the categories of other pages. Its own fill whole bytes of
// a set.
constexpr int kPageCategories = 248;
const double kBelowZero = std::nextafter(-double{kNearZero}, -1.0);

// The threshold that treats all values near zero as `threshold` treats zero.
double around_zero(double threshold) {
  return std::abs(threshold) > kNearZero ? threshold : threshold < 0 ? kBelowZero : kNearZero;
}

}  // namespace

Pages::Pages(const AnyTable& table, const std::vector<TreeView>& trees, bool flush, int threads)
    : trees_(trees), table_(table), flush_(flush), first_reading_(table.columns + 1), shares_(threads) {
  ask(threads);
  list_readings();
  std::vector<Tally> tallies(threads);
  const auto design = [&](Block block, int thread) {
    Reading* reading = &readings_[block.index];
    reading->kind == kCategorical ? find_categories(reading) : find_edges(&tallies[thread], reading);
  };
  for_blocks(threads, readings_.size(), design, 1);
  for (Reading& reading : readings_) {
    reading.first_page = std::exchange(count_, count_ + reading.pages);
    reading.first_mask = std::exchange(masks_, masks_ + reading.edges * reading.masks_per_edge());
  }
  if (table.sparse && usable()) list_switches();
}

void Pages::ask(int threads) {
  size_t splits = 0;
  for (const TreeView& tree : trees_) splits += tree.leaves - 1;
  int* numbers = numbers_.reserve(splits);
  for (const TreeView& tree : trees_)
    asked_.push_back({0, std::exchange(numbers, numbers + tree.leaves - 1)});
  const auto add = [&](Block tree, int thread) {
    asked_[tree.index].share = thread;
    shares_[thread].questions.add(trees_[tree.index], asked_[tree.index].numbers);
  };
  for_blocks(threads, trees_.size(), add, 1);
}

void Pages::list_readings() {
  std::vector<uint8_t> kinds(table_.columns);  // a bit for each
  for (const Share& share : shares_) {
    for (const Question& question : share.questions.list()) kinds.at(question.column) |= 1 << question.kind;
  }
  // In the order of the columns, since neighbours may share cache lines.
  for (int column = 0; column < table_.columns; ++column) {
    for (unsigned left = kinds[column]; left; left &= left - 1) {
      Reading& reading = readings_.emplace_back();
      reading.column = column, reading.kind = __builtin_ctz(left);
    }
    first_reading_[column + 1] = readings_.size();
  }
  for (Share& share : shares_) {
    share.places.reserve(share.questions.list().size());
    for (const Question& question : share.questions.list()) {
      int reading = first_reading_[question.column];
      while (readings_[reading].kind != question.kind) ++reading;
      Place& place = share.places.emplace_back(Place{reading, 0});
      readings_[reading].uses.push_back({question.threshold, &share.questions, &place});
    }
  }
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
    reading->uses[i].place->edge = edges_below(edges, thresholds[i]);
  if (edges.size() + 1 >= kTied) return;
  const bool nan_is_missing = reading->kind == TreeView::kNan;
  const int nan_code = nan_is_missing ? edges.size() + 1 : edges_below(edges, 0);
  if (zero_is_missing || nan_is_missing) reading->missing = nan_code;
  reading->edges = edges.size(), reading->pages = ceil_div(edges.size(), kPageTop);
  reading->binner = Binner::numeric(std::move(edges), nan_code, table_.fits_floats(reading->column));
}

void Pages::find_categories(Reading* reading) const {
  constexpr size_t kMostCategories = 1 << 22;  // bounds `code_of`
  std::vector<uint32_t> words;
  for (const Use& use : reading->uses) {
    const std::vector<uint32_t>& share = use.questions->categories(reading->column);
    CategoryBits{share.data(), share.size()}.add_to(&words);
  }
  if (32 * words.size() > kMostCategories) return;
  std::vector<int> categories;
  CategoryBits{words.data(), words.size()}.for_each([&](int category) { categories.push_back(category); });
  reading->pages = ceil_div(categories.size(), kPageCategories);
  if (reading->pages * kPageCategories >= kTied) return;
  if (const int end = categories.empty() ? 0 : categories.back() + 1;
      end <= reading->pages * kPageCategories) {
    categories.resize(end);  // the unlisted ones cost no page, and with them a split's bits serve as they are
    std::iota(categories.begin(), categories.end(), 0);
  } else {
    reading->code_of.resize(end);
    for (size_t i = 0; i < categories.size(); ++i) reading->code_of[categories[i]] = i + 1;
  }
  reading->binner = Binner::categorical(categories);
}

void Pages::list_switches() {
  switches_.push_back({0, size_t{kMaskRows} * count_++});
  switch_of_.resize(table_.columns);
  for (const Reading& reading : readings_) {
    int& index = switch_of_[reading.column];
    index = index == 0 && reading.edges == 1 ? switches_.size() : -1;
    if (index > 0) switches_.push_back({reading.binner->edges()[0], size_t{kMaskRows} * reading.first_page});
  }
}

bool Pages::usable() const {
  return std::all_of(readings_.begin(), readings_.end(),
                     [](const Reading& r) { return r.binner.has_value(); });
}

const int* Pages::assign_masks(int index, std::vector<Set>* sets, int* own_masks) {
  const TreeView tree = trees_[index];
  const Place* const places = shares_[asked_[index].share].places.data();
  int* const numbers = asked_[index].numbers;
  for (int split = 0; split < tree.leaves - 1; ++split) {
    const Place place = places[numbers[split]];
    const Reading& reading = readings_[place.reading];
    if (tree.categorical(split)) {
      numbers[split] = masks_ + (*own_masks)++;
      add_sets(reading, tree.left_categories(split), numbers[split], sets);
    } else {
      numbers[split] = reading.mask(place.edge, tree.default_left(split));
    }
  }
  return numbers;
}

void Pages::copy_sets(const Reading& reading, CategoryBits lefts, int mask, std::vector<Set>* sets) {
  constexpr int kPageBytes = kPageCategories / 8;
  const auto* bytes = reinterpret_cast<const uint8_t*>(lefts.words);
  for (int page = 0, left = 4 * lefts.size; page < reading.pages && left > 0; ++page, left -= kPageBytes) {
    uint64_t words[4] = {};
    std::memcpy(words, bytes + page * kPageBytes, std::min(left, kPageBytes));
    if (!(words[0] | words[1] | words[2] | words[3])) continue;
    for (int i = 3; i >= 0; --i) words[i] = words[i] << 1 | (i ? words[i - 1] >> 63 : 0);  // codes start at 1
    std::memcpy(sets->emplace_back(Set{reading.first_page + page, mask, {}}).bits.data(), words,
                sizeof words);
  }
}

void Pages::add_sets(const Reading& reading, CategoryBits lefts, int mask, std::vector<Set>* sets) {
  if (reading.code_of.empty()) return copy_sets(reading, lefts, mask, sets);
  Set* set = nullptr;
  lefts.for_each([&](int category) {  // codes ascend as categories do
    const unsigned index = reading.code_of[category] - 1, byte = index % kPageCategories + 1;
    const int page = reading.first_page + index / kPageCategories;
    if (!set || set->page != page) set = &sets->emplace_back(Set{page, mask, {}});
    set->bits[byte / 8] |= 1 << byte % 8;
  });
}

int Pages::Reading::first_code(int page) const {
  return page * (kind == kCategorical ? kPageCategories : kPageTop);
}

void Pages::fill_dense(int first_row, int n, uint8_t* out) const {
  alignas(64) uint16_t codes[kBlockRows];
  const int run = table_.dense->by_rows() ? Table::kRowsInCache : kMaskRows;
  for (int done = 0; done < n; done += run) {
    const int size = std::min(run, n - done);
    uint8_t* bytes = out + done;
    for (const Reading& reading : readings_) {
      reading.binner->bin(*table_.dense, reading.column, first_row + done, size, codes);
      for (int page = 0; page < reading.pages; ++page, bytes += kMaskRows)
        binning_kernels().fill_page(codes, size, reading.first_code(page), reading.missing, bytes);
    }
  }
}

void Pages::fill_sparse(int first_row, int n, uint8_t* out) const {
  const auto show = [&](const Reading& reading, double value, const auto& write) {
    const int code = reading.binner->code(value);
    for (int page = 0; page < reading.pages; ++page) {
      const int byte = std::clamp(code - reading.first_code(page), 0, kPageTop);
      write(out + size_t{kMaskRows} * (reading.first_page + page),
            code == reading.missing ? kPageMissing : byte);
    }
  };
  for (const Reading& reading : readings_)
    show(reading, 0, [](uint8_t* page, uint8_t byte) { std::fill_n(page, kMaskRows, byte); });
  const auto show_stored = [&](int row, int column, double value) __attribute__((noinline)) {
    for (int i = first_reading_[column]; i < first_reading_[column + 1]; ++i)
      show(readings_[i], value, [row](uint8_t* page, uint8_t byte) { page[row] = byte; });
  };
  const SparseTable table = *table_.sparse;
  for (int row = 0; row < n; ++row) {
    table.for_entries(first_row + row, [&, out, index_of = switch_of_.data(), switches = switches_.data()](
                                           int column, double value) {
      const int index = index_of[column];
      if (index < 0 || std::isnan(value)) return show_stored(row, column, value);
      out[switches[index].offset + row] = value > switches[index].edge;
    });
  }
}

void Pages::fill(int first_row, int n, uint8_t* pages, RowMask* masks) const {
  table_.dense ? fill_dense(first_row, n, pages) : fill_sparse(first_row, n, pages);
  for (const Reading& reading : readings_) {
    const uint8_t* page = pages + size_t{kMaskRows} * reading.first_page;
    for (int edge = 0; edge < reading.edges; edge += kPageTop, page += kMaskRows)
      prediction_kernels().mark_above(page, std::min(kPageTop, reading.edges - edge),
                                      reading.missing != kTied, masks + reading.mask(edge, false));
  }
}

}  // namespace adagbdt
