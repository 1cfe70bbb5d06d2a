#include "growth/grower.h"

#include <mutex>
#include <numeric>
#include <thread>

namespace adagbdt {
namespace {

// Held for far less time than a sleeping thread takes to wake.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace

Shape Grower::grow(const SearchContext& context, int threads) {
  context_ = &context;
  threads_ = threads;
  counts_matter_ = context.counts_matter();
  const int leaves = std::min(context.settings.leaves, context.sample.size());
  if (leaves < 2) return {};
  sides_.resize(threads);
  histograms_.reset(context.table, context.sample, Schedule::most_expansions(leaves) + 1, threads);
  Node root = plant_root();
  Schedule schedule(&root, leaves);
  while (Node* node = schedule.next()) {
    if (is_large(*node)) {
      expand(node, claim(&schedule, node), kAllThreads);
      complete(&schedule, node);
    } else {
      expand_small_nodes(&schedule);
    }
  }
  return schedule.take_shape();
}

// Returns when the tree is finished or a large node is next.
void Grower::expand_small_nodes(Schedule* schedule) {
  SpinLock lock;
  std::atomic<int> completed{0};
  std::atomic<bool> stop{false};
  const auto work = [&](int thread) {
    std::unique_lock held(lock);
    while (!stop) {
      Node* node = schedule->next();
      if (schedule->finished() || (node && is_large(*node))) return;
      const Histogram spare = node ? claim(schedule, node) : Histogram{};
      const int seen = completed;
      held.unlock();
      if (node) expand(node, spare, thread);
      while (!node && completed == seen && !stop) std::this_thread::yield();
      held.lock();
      if (node) complete(schedule, node), ++completed;
    }
  };
  on_all_threads(threads_, [&](int thread, int) {
    try {
      work(thread);
    } catch (...) {
      stop = true;  // or the others would wait for this thread's node for ever
      throw;
    }
    stop = true;
  });
}

Histogram Grower::claim(Schedule* schedule, Node* node) {
  schedule->claim(node);
  return histograms_.acquire();
}

void Grower::complete(Schedule* schedule, Node* node) {
  for (const Node* child : {node->children, node->children + 1}) {
    if (!child->splittable()) histograms_.release(child->histogram);
  }
  schedule->complete(node);
}

SplitSearch Grower::search_of(const Node& node) const {
  return {*context_, node.total, counts_matter_ ? node.weight / double{kWeightUnit} : node.size, node.size,
          node.constraints};
}

void Grower::weigh(Node* node, int threads) const {
  if (!counts_matter_) return;
  std::atomic<int64_t> weight{0};
  for_blocks(threads, node->size, [&](Block block, int) {
    weight += context_->sample.weight_of(rows_of(*node) + block.begin, block.size);
  });
  node->weight = weight;
}

Node Grower::plant_root() {
  const PackedSample& sample = context_->sample;
  for (Buffer<uint32_t>& rows : rows_) rows.reserve(sample.size());
  Node root;
  root.size = sample.size();
  root.total = sample.total();
  root.constraints = context_->root();
  for_blocks(threads_, root.size, [&](Block block, int) {
    uint32_t* rows = rows_of(root) + block.begin;
    std::iota(rows, rows + block.size, block.begin);
  });
  weigh(&root, threads_);
  const SplitSearch search = search_of(root);
  if (!search.possible()) return root;
  root.histogram = histograms_.acquire();
  const Siblings siblings{rows_of(root), root.size, root.total, {root.histogram, &search, &root.best}, {}};
  is_large(root) ? histograms_.search_together(siblings) : histograms_.search_alone(siblings, 0);
  return root;
}

// A node is shared when it would keep one thread busy while the others run out of work.
bool Grower::is_large(const Node& node) const {
  // In histogram updates, about a processor cycle each. Sharing a node out costs some tens of thousands.
  constexpr double kWorthSharing = 200'000;
  constexpr int kNodesPerThread = 4;
  const double per_row = 3 + context_->sample.columns().size() / 3.0;
  return threads_ > 1 && node.size > context_->sample.size() / (kNodesPerThread * threads_) &&
         node.size * per_row + 2.0 * histograms_.slots() > kWorthSharing;
}

void Grower::partition(const Node& node, int threads, Sides* sides) {
  const OwnedRule rule(context_->table, node.best.split);
  const StridedColumn column = context_->sample.column(rule.get().column);
  const uint32_t* rows = rows_of(node);
  uint64_t* bits = sides->bits.reserve(ceil_div(node.size, 64));
  std::vector<int>& rights = sides->rights_before;
  rights.assign(ceil_div(node.size, kBlockRows) + 1, 0);
  for_blocks(threads, node.size, [&](Block block, int) {
    rights[block.index + 1] =
        kernels().test_rows(rule.get(), column, rows + block.begin, block.size, bits + block.begin / 64);
  });
  std::partial_sum(rights.begin(), rights.end(), rights.begin());

  Node &left = node.children[0], &right = node.children[1];
  left.depth = right.depth = node.depth + 1;
  std::tie(left.constraints, right.constraints) = search_of(node).children(node.best);
  left.begin = node.begin;
  left.size = node.size - rights.back();
  left.total = node.best.left;
  right.begin = node.begin + left.size;
  right.size = rights.back();
  right.total = node.total - left.total;
  for_blocks(threads, node.size, [&](Block block, int) {
    const int before = rights[block.index];
    kernels().split_rows(rows + block.begin, bits + block.begin / 64, block.size,
                         rows_of(left) + block.begin - before, rows_of(right) + before);
  });
}

void Grower::expand(Node* node, Histogram spare, int thread) {
  const bool shared = thread == kAllThreads;
  partition(*node, shared ? threads_ : 1, &sides_[shared ? 0 : thread]);
  Node *smaller = node->children, *larger = smaller + 1;
  if (smaller->size > larger->size) std::swap(smaller, larger);
  weigh(smaller, shared ? threads_ : 1);
  larger->weight = node->weight - smaller->weight;
  smaller->histogram = spare;
  larger->histogram = node->histogram;
  const SplitSearch searches[] = {search_of(*smaller), search_of(*larger)};
  if (!searches[0].possible() && !searches[1].possible()) return;
  const auto side = [](Node* child, const SplitSearch& search) {
    return Siblings::Side{child->histogram, search.possible() ? &search : nullptr, &child->best};
  };
  const Siblings siblings{rows_of(*smaller), smaller->size, smaller->total, side(smaller, searches[0]),
                          side(larger, searches[1])};
  shared ? histograms_.search_together(siblings) : histograms_.search_alone(siblings, thread);
}

}  // namespace adagbdt
