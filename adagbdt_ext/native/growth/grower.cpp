#include "growth/grower.h"

#include <optional>

namespace adagbdt {

// The growth of one tree.
class Grower::Growth {
 public:
  Growth(Grower* grower, const SearchContext& context, int leaves, int threads)
      : context_(context),
        partition_(grower->partition_),
        histograms_(grower->histograms_),
        leaves_(leaves),
        crew_(threads) {}

  Shape run(Tally* tally) {
    crew_.run([&](int thread) { work(thread); });
    *tally = {schedule_->claims(), crew_.joins(), histograms_.merges()};
    return schedule_->take_shape();
  }

 private:
  // Expands nodes until none is worth it. The first thread to come finds no schedule, and plants the root.
  void work(int thread) {
    if (!schedule_) plant_root(Team(&crew_, thread, 0));
    std::unique_lock held(lock_);
    while (Node* node =
               schedule_->claim([&](const Node& ahead, bool likely) { return worth_it(ahead, likely); })) {
      const Team team(&crew_, thread, node->standing);
      const int wanted =
          team.size_for(Partition::kCyclesPerRow * node->size + histograms_.cycles(node->size / 3));
      count_demand(*node, wanted);
      const Histogram spare = histograms_.acquire();
      held.unlock();
      crew_.call();  // there may be a node for another thread too
      expand(*node, spare, team);
      held.lock();
      count_demand(*node, -wanted);
      for (const Node* child : {node->children, node->children + 1}) {
        if (!child->splittable()) histograms_.release(child->histogram);
      }
      if (!crew_.stopped()) schedule_->complete(node);
    }
    const bool finished = schedule_->finished();
    held.unlock();
    if (finished) crew_.stop();
  }

  // A node of its own costs a thread less than helping does. But a doubtful one waits until the nodes in hand
  // leave threads idle, and a small one until the large ones do, since the deepest subtrees hang on those.
  bool worth_it(const Node& ahead, bool likely) const {
    return likely ? is_large(ahead) || wanted_by_large_ < crew_.threads() : wanted_ < crew_.threads();
  }

  void count_demand(const Node& node, int threads) {
    wanted_ += threads;
    if (is_large(node)) wanted_by_large_ += threads;
  }

  bool is_large(const Node& node) const { return node.size > root_.size / crew_.threads(); }

  void plant_root(const Team& team) {
    root_ = partition_.root();
    root_.constraints = context_.root();
    root_.histogram = histograms_.acquire();
    const SplitSearch search = search_of(root_);
    if (search.possible()) histograms_.search({{&root_, &search}, {}}, team);
    schedule_.emplace(&root_, leaves_);
  }

  void expand(Node& node, Histogram spare, const Team& team) {
    partition_.divide(node, team);
    Node *smaller = node.children, *larger = smaller + 1;
    std::tie(smaller->constraints, larger->constraints) = search_of(node).children(node.best);
    if (smaller->size > larger->size) std::swap(smaller, larger);
    smaller->histogram = spare;
    larger->histogram = node.histogram;
    const SplitSearch searches[] = {search_of(*smaller), search_of(*larger)};
    if (!searches[0].possible() && !searches[1].possible()) return;
    const Siblings siblings{{smaller, &searches[0]}, {larger, &searches[1]}};
    histograms_.search(siblings, team);
    if (node.best.split.rival >= 0) node.rival_keeps = gain_in(siblings, node.best.split.rival);
  }

  // Sparse features and sets of categories cost too much to search twice, and are taken to keep all of it.
  double gain_in(const Siblings& siblings, int index) const {
    const Feature& feature = context_.table.features[index];
    if (feature.column >= context_.table.dense_columns() || splits_by_sets(context_.settings, feature))
      return HUGE_VAL;
    return histograms_.gain_of(index, siblings.smaller) + histograms_.gain_of(index, siblings.larger);
  }

  SplitSearch search_of(const Node& node) const {
    return {context_, node.total, node.weight / double{kWeightUnit}, node.size, node.constraints};
  }

  const SearchContext& context_;
  Partition& partition_;
  Histograms& histograms_;
  const int leaves_;
  Crew crew_;
  Node root_;
  SpinLock lock_;  // guards what follows, and the pool of histograms
  std::optional<Schedule> schedule_;
  int wanted_ = 0, wanted_by_large_ = 0;  // the threads that the nodes in hand could use
};

Shape Grower::grow(const SearchContext& context, int threads) {
  const int leaves = std::min(context.settings.leaves, context.sample.size());
  if (leaves < 2) return {};
  partition_.reset(context, threads);
  histograms_.reset(context, Schedule::most_expansions(leaves) + 1, threads);
  return Growth(this, context, leaves, threads).run(&tally_);
}

}  // namespace adagbdt
