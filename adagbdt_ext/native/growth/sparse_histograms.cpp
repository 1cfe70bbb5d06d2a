#include "growth/sparse_histograms.h"

#include "growth/running_sums.h"

namespace adagbdt {
namespace {

constexpr double kCyclesPerEntry = 3, kCyclesPerLine = 30;

SparseHistogram strips_of(const std::vector<Shard>& shards, const std::vector<int>& features, size_t all) {
  std::vector<bool> offered(all);
  for (const int feature : features) offered[feature] = true;
  SparseHistogram histogram;
  for (const Shard& shard : shards) {
    std::vector<SparseHistogram::Held>& held = histogram.parts.emplace_back().held;
    for (int index = 0; index < static_cast<int>(shard.strips.size()); ++index) {
      const Strip& strip = shard.strips[index];
      uint16_t lanes = 0;
      for (int lane = 0; lane < strip.size; ++lane) lanes |= offered[strip.features[lane]] << lane;
      if (lanes) held.push_back({index, 0, lanes});
    }
  }
  return histogram;
}

}  // namespace

// One node's search, strip by strip. Only the features that may beat the best two so far are offered to it.
class SparseHistograms::Sifter {
 public:
  Sifter(const BinTable& table, const SplitSearch* search, Scratch* scratch, Candidate* best)
      : table_(table),
        search_(search && search->possible() ? search : nullptr),
        scratch_(scratch),
        best_(best) {
    if (!search_ || !search_->plain()) return;
    plain_ = UINT16_MAX;
    useful_ = static_cast<float>(search_->score_for(0));
    raise_the_bar();
  }

  bool possible() const { return search_; }
  // One side of every split lacks the commonest bin, so the stored rows must be enough for a leaf.
  uint16_t heavy(const Strip& strip, const Line* lines, uint16_t lanes) const {
    return lanes ? lanes & run_.heavy(lines, strip.height, search_->limits().least_hessian) : 0;
  }

  // Returns those of the lanes that are worth trying in the nodes below.
  uint16_t search(const Strip& strip, const Line* lines, uint16_t lanes) {
    const uint16_t sifted = lanes & strip.ordered & plain_;
    const Sifted found =
        sifted ? run_.sift(search_->limits(), lines, strip.height, useful_, contending_) : Sifted{};
    uint16_t useful = sifted & found.useful;
    for (int left = (useful & found.contending) | heavy(strip, lines, lanes & ~sifted); left;
         left &= left - 1) {
      const int lane = __builtin_ctz(left);
      useful |= offer(strip.features[lane], lines, lane) << lane;
    }
    return useful;
  }

 private:
  bool offer(int index, const Line* lines, int lane) {
    constexpr int kOverrun = 16;
    const Feature& feature = table_.features[index];
    const int values = table_.columns[feature.column].values;
    scratch_->bins.resize(values + kOverrun);
    scratch_->sums.resize(feature.bins + kOverrun);
    for (int value = 1; value < values; ++value)
      scratch_->bins[value] = lines[values - 1 - value].lanes[lane];
    cumulate_feature(feature, scratch_->bins.data(), search_->limits().total, false, scratch_->sums.data());
    const bool useful = search_->offer(index, scratch_->sums.data(), best_);
    raise_the_bar();
    return useful;
  }

  void raise_the_bar() {
    constexpr double kBelowRounding = 0.99;
    contending_ = static_cast<float>(search_->score_for(best_->split.rival_gain) * kBelowRounding);
  }

  const StripKernels& run_ = strip_kernels();
  const BinTable& table_;
  const SplitSearch* search_;
  Scratch* scratch_;
  Candidate* best_;
  uint16_t plain_ = 0;  // all lanes or none
  float useful_ = 0, contending_ = 0;
};

void SparseHistograms::reset(const SearchContext& context, int threads) {
  const BinTable& table = context.table;
  context_ = &context;
  acquired_ = 0;
  if (table.entries.empty()) return;
  if (shards_.empty()) {
    shards_ = shard_sparse_columns(table, threads);
    for (const Shard& shard : shards_) entries_per_row_ += static_cast<double>(shard.entries) / table.rows;
  }
  if (features_ != context.features) {
    offered_ = strips_of(shards_, context.features, table.features.size());
    features_ = context.features;
  }
  scratch_.resize(threads);
}

SparseHistogram* SparseHistograms::acquire() {
  if (shards_.empty()) return nullptr;
  if (acquired_ == pool_.size()) pool_.push_back({std::vector<Part>(shards_.size())});
  return &pool_[acquired_++];
}

double SparseHistograms::cycles(int rows) const { return kCyclesPerEntry * entries_per_row_ * rows; }

void SparseHistograms::search(const Siblings& siblings, const Team& team) {
  if (shards_.empty()) return;
  const auto& [smaller, larger] = siblings;
  size_t strips = 0;
  for (const Part& part : (larger.node ? *larger.node->histogram.sparse : offered_).parts)
    strips += part.held.size() + part.lines.size();
  std::vector<Finds> finds(team.size_for(cycles(smaller.node->size) + kCyclesPerLine * strips));
  team.share(finds.size(), shards_.size(), [&](int shard, Seat seat) {
    search_shard(siblings, shard, &scratch_[seat.thread], &finds[seat.index]);
  });
  for (Finds& found : finds) siblings.absorb(std::move(found));
}

void SparseHistograms::search_shard(const Siblings& siblings, int index, Scratch* scratch,
                                    Finds* finds) const {
  const auto& [smaller, larger] = siblings;
  const Shard& shard = shards_[index];
  Part& own = smaller.node->histogram.sparse->parts[index];
  Part* rest = larger.node ? &larger.node->histogram.sparse->parts[index] : nullptr;
  const std::vector<SparseHistogram::Held>& parents = (rest ? *rest : offered_.parts[index]).held;
  own.held.clear();
  own.lines.clear();
  if (parents.empty()) return;

  // The other strips collect sums too, but nothing reads them.
  Line* sheet = scratch->sheet.reserve(shard.lines);
  for (const SparseHistogram::Held& held : parents)
    std::fill_n(sheet + shard.strips[held.strip].first_line, shard.strips[held.strip].height, Line{});
  strip_kernels().accumulate(shard.starts.data(), shard.slots.data(), context_->sample.pairs(),
                             smaller.node->rows, smaller.node->size, sheet->lanes);

  Sifter small(context_->table, smaller.search, scratch, &finds->smaller);
  Sifter large(context_->table, larger.search, scratch, &finds->larger);
  size_t kept = 0;
  for (SparseHistogram::Held held : parents) {
    const Strip& strip = shard.strips[held.strip];
    const Line* lines = sheet + strip.first_line;
    const uint16_t heavy = small.possible() ? small.heavy(strip, lines, held.useful) : 0;
    if (const uint16_t useful = heavy ? small.search(strip, lines, heavy) : 0) {
      own.held.push_back({held.strip, static_cast<int>(own.lines.size()), useful});
      own.lines.insert(own.lines.end(), lines, lines + strip.height);
    }
    if (!large.possible()) continue;
    Line* others = rest->lines.data() + held.first_line;
    kernels().subtract(others->lanes, lines->lanes, strip.height * kStripLanes);
    held.useful = large.search(strip, others, held.useful);
    if (held.useful) rest->held[kept++] = held;
  }
  if (rest) rest->held.resize(kept);
}

}  // namespace adagbdt
