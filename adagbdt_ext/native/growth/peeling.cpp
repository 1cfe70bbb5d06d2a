#include "growth/peeling.h"

#include <numeric>
#include <utility>

#include "kernels/flags.h"

namespace adagbdt {
namespace {

uint64_t bit_of(uint32_t place) { return uint64_t{1} << place % 64; }

template <typename Body>
void for_set_bits(uint64_t word, uint32_t first, const Body& body) {
  for (; word; word &= word - 1) body(first + __builtin_ctzll(word));
}

std::vector<uint64_t> bits_of(const Node& node, int words) {
  std::vector<uint64_t> bits(words);
  uint64_t word = 0;  // kept out of memory, where each row would wait for the one before
  for (uint32_t i = 0, last = 0; i < static_cast<uint32_t>(node.size); ++i) {
    const uint32_t row = node.rows[i];
    word &= -uint64_t{std::exchange(last, row / 64) == row / 64};
    bits[row / 64] = word |= bit_of(row);
  }
  return bits;
}

}  // namespace

void Peeling::reset(const SearchContext& context, int threads) {
  context_ = &context;
  while (static_cast<int>(lists_.size()) < context.table.dense_columns()) lists_.emplace_back();
  marks_.resize(threads);
}

const Peeling::Lists& Peeling::lists_of(int index) {
  Lists& lists = lists_[index];
  std::call_once(lists.made, [&] {
    const BinTable& table = context_->table;
    const auto* values = static_cast<const uint16_t*>(table.columns[index].data);
    lists.starts.resize(table.columns[index].values + 1);
    for (int row = 0; row < table.rows; ++row) ++lists.starts[values[row]];
    std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
    lists.rows.resize(table.rows);
    for (int row = table.rows; row-- > 0;) lists.rows[--lists.starts[values[row]]] = row;
  });
  return lists;
}

bool Peeling::suits(const Node& node) {
  constexpr int kPerListedRow = 16;  // a listed row costs about as much as partitioning this many
  const BinTable& table = context_->table;
  const PackedSample& sample = context_->sample;
  const std::vector<uint32_t>& bins = node.best.split.categories;
  const Feature& feature = table.features[node.best.split.feature];
  const bool table_rows = sample.layout() == PackedSample::Layout::kInPlace && !sample.merged();
  if (!feature.categorical || !table.columns[feature.column].wide || !table_rows || !table.entries.empty())
    return false;
  // A small node is not worth a bit for each row of the table, nor a large side the making of the lists.
  if (node.size < table.rows / 64 || hessian_of(node.best.left) > hessian_of(node.total) / kPerListedRow)
    return false;
  if (std::count(bins.begin(), bins.end(), feature.common_bin)) return false;  // it has no value of its own
  const uint32_t* starts = lists_of(feature.column).starts.data() + feature.origin;
  int listed = 0;
  for (const uint32_t bin : bins) listed += starts[bin + 1] - starts[bin];
  return listed <= node.size / kPerListedRow;
}

int Peeling::peel(Node* node, uint32_t* left, int thread) {
  const int words = ceil_div(context_->table.rows, 64), summaries = ceil_div(words, 64);
  std::vector<uint64_t>& members = node->children[1].members;
  members = node->members.empty() ? bits_of(*node, words) : std::move(node->members);

  // Marking the rows puts them in order.
  marks_[thread].resize(words + summaries);
  uint64_t *marks = marks_[thread].data(), *summary = marks + words;
  const Feature& feature = context_->table.features[node->best.split.feature];
  const Lists& lists = lists_of(feature.column);
  const uint32_t *starts = lists.starts.data() + feature.origin, *listed = lists.rows.data();
  for (const uint32_t bin : node->best.split.categories) {
    for (uint32_t i = starts[bin]; i < starts[bin + 1]; i += 16) __builtin_prefetch(listed + i);
  }
  for (const uint32_t bin : node->best.split.categories) {
    for (uint32_t i = starts[bin], end = starts[bin + 1]; i < end; ++i) {
      const uint32_t row = listed[i], word = row / 64;
      const uint64_t leaving = members[word] & bit_of(row);
      members[word] ^= leaving;
      marks[word] |= leaving;
      summary[word / 64] |= leaving ? bit_of(word) : 0;
    }
  }
  int count = 0;
  for (int i = 0; i < summaries; ++i) {
    for_set_bits(std::exchange(summary[i], 0), 64 * i, [&](uint32_t word) {
      for_set_bits(std::exchange(marks[word], 0), 64 * word, [&](uint32_t row) { left[count++] = row; });
    });
  }
  return count;
}

void Peeling::list_members(const std::vector<uint64_t>& members, uint32_t* rows) {
  for (size_t first = 0, end = 64 * members.size(); first < end; first += kBlockRows)
    rows += flag_kernels().list_bits(&members[first / 64], first, std::min<size_t>(kBlockRows, end - first),
                                     rows);
}

}  // namespace adagbdt
