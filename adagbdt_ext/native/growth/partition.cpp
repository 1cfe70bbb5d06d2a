#include "growth/partition.h"

#include <numeric>

namespace adagbdt {
namespace {

int64_t plain_weight(int rows) { return rows * static_cast<int64_t>(kWeightUnit); }

}  // namespace

void Partition::reset(const SearchContext& context, int threads) {
  context_ = &context;
  weighs_ = context.counts_matter;
  for (Buffer<uint32_t>& rows : rows_) rows.reserve(context.table.rows);
  scratch_.resize(threads);
  peeling_.reset(context, threads);
}

Node Partition::root() const {
  const PackedSample& sample = context_->sample;
  Node root;
  root.rows = sample.rows();
  root.size = sample.size();
  root.total = sample.total();
  root.weight = weighs_ ? sample.weight() : plain_weight(root.size);
  return root;
}

void Partition::divide(Node& node, const Team& team) {
  const PackedSample& sample = context_->sample;
  uint32_t* lefts = rows_at(node.depth + 1, node.begin);
  if (peeling_.suits(node)) {
    const int size = peeling_.peel(&node, lefts, team.leader());
    return describe_children(node, size, weighs_ ? sample.weight_of(lefts, size) : plain_weight(size));
  }
  Peeling::list_members(std::exchange(node.members, {}), rows_at(node.depth, node.begin));

  const double cycles = kCyclesPerRow * node.size / 2;  // in each of two passes
  const int blocks = ceil_div(node.size, kBlockRows), tasks = std::min(blocks, team.tasks_for(cycles));
  const auto for_each_block = [&](const auto& body) {
    team.share(team.size_for(cycles), tasks,
               [&](int task, Seat) { for_share_of_blocks(task, tasks, node.size, kBlockRows, body); });
  };

  const OwnedRule rule(context_->table, node.best.split);
  const Column& source = context_->table.columns[rule.get().column];
  Scratch& scratch = scratch_[team.leader()];
  const StridedColumn column =
      source.entries
          ? StridedColumn{scratch.window.open(source, node.rows[0], node.rows[node.size - 1] + 1), 1}
          : sample.column(rule.get().column);
  uint64_t* bits = scratch.rights.reserve(ceil_div(node.size, 64));
  std::vector<int>& before = scratch.rights_before;
  before.assign(blocks + 1, 0);
  for_each_block([&](Block block) {
    before[block.index + 1] =
        kernels().test_rows(rule.get(), column, node.rows + block.begin, block.size, bits + block.begin / 64);
  });
  std::partial_sum(before.begin(), before.end(), before.begin());

  const int right_size = before.back(), left_size = node.size - right_size;
  uint32_t* rights = lefts + left_size;
  const bool weigh_left = left_size < right_size;
  std::atomic<int64_t> weighed{0};
  for_each_block([&](Block block) {
    const int count = before[block.index + 1] - before[block.index];
    uint32_t *left = lefts + block.begin - before[block.index], *right = rights + before[block.index];
    kernels().split_rows(node.rows + block.begin, bits + block.begin / 64, block.size, left, right);
    if (weighs_)
      weighed += weigh_left ? sample.weight_of(left, block.size - count) : sample.weight_of(right, count);
  });

  const int64_t left_weight = !weighs_     ? plain_weight(left_size)
                              : weigh_left ? +weighed
                                           : node.weight - weighed;
  describe_children(node, left_size, left_weight);
}

void Partition::describe_children(const Node& node, int left_size, int64_t left_weight) const {
  const auto describe = [&](Node* child, int begin, int size, Pair total, int64_t weight) {
    child->rows = rows_at(node.depth + 1, begin);
    child->begin = begin;
    child->size = size;
    child->depth = node.depth + 1;
    child->total = total;
    child->weight = weight;
  };
  describe(node.children, node.begin, left_size, node.best.left, left_weight);
  describe(node.children + 1, node.begin + left_size, node.size - left_size, node.total - node.best.left,
           node.weight - left_weight);
}

}  // namespace adagbdt
