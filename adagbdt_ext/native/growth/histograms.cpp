#include "growth/histograms.h"

#include "growth/running_sums.h"

namespace adagbdt {
namespace {

constexpr int kSlotsPerLine = 8;
// A scan reads whole runs of this many slots, which must not reach a column that another thread writes.
constexpr int kScanRun = 16;

}  // namespace

void Histograms::reset(const SearchContext& context, int capacity, int threads) {
  const BinTable& table = *(table_ = &context.table);
  sample_ = &context.sample;
  offsets_.resize(table.features.size());
  slots_ = 0;
  for (const PackedSample::UsedColumn& column : sample_->columns()) {
    size_t reach = slots_;
    for (const int feature : column.features) {
      offsets_[feature] = slots_;
      reach = std::max(reach, slots_ + ceil_div(table.features[feature].bins, kScanRun) * kScanRun);
      slots_ += table.features[feature].bins;
    }
    slots_ = static_cast<size_t>(ceil_div(reach, kSlotsPerLine)) * kSlotsPerLine;
  }
  stride_ = slots_ + ceil_div(table.features.size(), 64) * kSlotsPerLine;
  memory_.reserve(stride_ * capacity);
  acquired_ = 0;
  free_.clear();
  merges_ = 0;
  sheets_.resize(threads);
  sparse_.reset(context, threads);
}

Histogram Histograms::acquire() {
  if (free_.empty()) {
    Pair* sums = memory_.data() + stride_ * acquired_++;
    return {sums, reinterpret_cast<uint8_t*>(sums + slots_), sparse_.acquire()};
  }
  const Histogram histogram = free_.back();
  free_.pop_back();
  return histogram;
}

double Histograms::dense_cycles(int rows) const {
  constexpr double kPerRowAndColumn = 1.25, kPerSlot = 6;
  return kPerRowAndColumn * rows * sample_->columns().size() + kPerSlot * slots_;
}

void Histograms::search(const Siblings& siblings, const Team& team) {
  const int rows = siblings.smaller.node->size, panels = static_cast<int>(sample_->panels().size());
  const int threads = team.size_for(dense_cycles(rows));
  std::vector<Finds> finds(threads);
  // Whole panels need no merging, so their rows are cut only if threads would otherwise be idle.
  constexpr int kLeastRows = 512, kPanelsPerThread = 3;
  const int stretches =
      std::min(ceil_div(team.tasks_for(dense_cycles(rows)), std::max(1, panels)), rows / kLeastRows);
  if (threads == 1 || panels >= kPanelsPerThread * threads || stretches <= 1) {
    search_by_panel(siblings, team, &finds);
  } else {
    search_by_stretch(siblings, team, stretches, &finds);
  }
  for (Finds& found : finds) siblings.absorb(std::move(found));
  sparse_.search(siblings, team);
}

double Histograms::gain_of(int feature, const Siblings::Side& side) const {
  Candidate best;
  if (side.search->possible() && side.node->histogram.useful[feature])
    side.search->offer(feature, side.node->histogram.sums + offsets_[feature], &best);
  return best.split.gain;
}

void Histograms::search_by_panel(const Siblings& siblings, const Team& team, std::vector<Finds>* finds) {
  const Node& node = *siblings.smaller.node;
  team.share(finds->size(), sample_->panels().size(), [&](int task, Seat seat) {
    const Panel& panel = sample_->panels()[task];
    Sheet* sheet = blank_sheet(panel, seat.thread);
    kernels().accumulate(panel, sample_->pairs(), node.rows, node.size, sheet->bins.data());
    for (int c = 0; c < panel.columns; ++c)
      search_column(siblings, panel.first + c, sheet->bins.data() + c * panel.stride, &(*finds)[seat.index]);
    sheet->taken = false;
  });
}

// A thread takes a sheet for a panel when it first works on it, so only sheets with sums in them are merged.
void Histograms::search_by_stretch(const Siblings& siblings, const Team& team, int stretches,
                                   std::vector<Finds>* finds) {
  const Node& node = *siblings.smaller.node;
  const std::vector<Panel>& panels = sample_->panels();
  const int threads = static_cast<int>(finds->size());
  std::vector<std::vector<Sheet*>> sheets(panels.size(), std::vector<Sheet*>(threads));
  team.share(threads, panels.size() * stretches, [&](int task, Seat seat) {
    const int p = task / stretches;
    const int64_t stretch = task % stretches, begin = node.size * stretch / stretches,
                  end = node.size * (stretch + 1) / stretches;
    Sheet*& sheet = sheets[p][seat.index];
    if (!sheet) sheet = blank_sheet(panels[p], seat.thread);
    kernels().accumulate(panels[p], sample_->pairs(), node.rows + begin, end - begin, sheet->bins.data());
  });
  size_t most_sheets = 1;
  for (std::vector<Sheet*>& used : sheets) {
    used.erase(std::remove(used.begin(), used.end(), nullptr), used.end());
    most_sheets = std::max(most_sheets, used.size());
  }
  merges_ += most_sheets > 1;

  const int searchers = std::min(threads, team.size_for(dense_cycles(0) + 2.0 * most_sheets * slots_));
  team.share(searchers, sample_->columns().size(), [&](int column, Seat seat) {
    const int p = sample_->columns()[column].panel, offset = (column - panels[p].first) * panels[p].stride;
    Pair* bins = sheets[p][0]->bins.data() + offset;
    for (size_t other = 1; other < sheets[p].size(); ++other)
      kernels().add(bins, sheets[p][other]->bins.data() + offset, sample_->columns()[column].values);
    search_column(siblings, column, bins, &(*finds)[seat.index]);
  });
  for (const std::vector<Sheet*>& used : sheets) {
    for (Sheet* sheet : used) sheet->taken = false;
  }
}

Histograms::Sheet* Histograms::blank_sheet(const Panel& panel, int thread) {
  std::list<Sheet>& own = sheets_[thread];
  const auto free = std::find_if(own.begin(), own.end(), [](const Sheet& sheet) { return !sheet.taken; });
  Sheet& sheet = free != own.end() ? *free : own.emplace_back();
  Pair* bins = sheet.bins.reserve(static_cast<size_t>(panel.columns) * panel.stride);
  for (int c = 0; c < panel.columns; ++c)
    std::fill_n(bins + c * panel.stride, sample_->columns()[panel.first + c].values, 0);
  sheet.taken = true;
  return &sheet;
}

void Histograms::search_column(const Siblings& siblings, int column, const Pair* bins, Finds* finds) const {
  const PackedSample::UsedColumn& used = sample_->columns()[column];
  const auto& [smaller, larger] = siblings;
  for (const int index : used.features) {
    if (larger.node && !larger.node->histogram.useful[index]) {
      smaller.node->histogram.useful[index] = false;
      continue;
    }
    const Feature& feature = table_->features[index];
    const bool zero_is_common =
        !sample_->panels()[used.panel].sparse && used.values == 1 + feature.bins - feature.first_stored_bin();
    Pair* sums = smaller.node->histogram.sums + offsets_[index];
    cumulate_feature(feature, bins, smaller.node->total, zero_is_common, sums);
    if (smaller.search->possible())
      smaller.node->histogram.useful[index] = smaller.search->offer(index, sums, &finds->smaller);
    if (!larger.node || !larger.search->possible()) continue;
    Pair* rest = larger.node->histogram.sums + offsets_[index];
    kernels().subtract(rest, sums, feature.bins);
    larger.node->histogram.useful[index] = larger.search->offer(index, rest, &finds->larger);
  }
}

}  // namespace adagbdt
