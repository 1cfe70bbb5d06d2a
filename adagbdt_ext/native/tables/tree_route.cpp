#include "tables/tree_route.h"

#include "kernels/route_plan.h"

namespace adagbdt {
namespace {

// A piece's last slot holds the rows that are not its own.
constexpr int kSlots = 256, kOutside = kPageMissing;

// Which splits start a piece. Working upwards, the larger side is cut off wherever both do not fit.
std::vector<bool> find_cuts(const TreeView& tree) {
  std::vector<bool> cuts(tree.leaves);
  if (tree.leaves <= kSlots) return cuts;
  std::vector<int> order{0}, sizes(tree.leaves);
  for (size_t i = 0; i < order.size(); ++i) {
    for (const int child : {tree.left[order[i]], tree.right[order[i]]}) {
      if (child >= 0) order.push_back(child);
    }
  }
  const auto size = [&](int node) { return node < 0 || cuts[node] ? 1 : sizes[node]; };
  for (auto split = order.rbegin(); split != order.rend(); ++split) {
    const int left = tree.left[*split], right = tree.right[*split];
    while (size(left) + size(right) > kOutside) cuts[size(left) > size(right) ? left : right] = true;
    sizes[*split] = size(left) + size(right);
  }
  return cuts;
}

}  // namespace

// A union for each split at worst, and pieces that are at least half full.
int TreeRoute::most_scratch(int leaves) { return leaves + leaves / (kOutside / 2); }

Step TreeRoute::step(const Rule& rule, int from, int to) const {
  return {rule, {memory_ + rule.column * kRouteRows, false}, from, to};
}

// The rule that moves the rows in any of these sets.
Rule TreeRoute::category_rule(int first_set, int end_set) {
  const auto in_set = [&](int set) { return Rule{sets_[set].page, 0, 0, -1, false, sets_[set].bits.data()}; };
  if (end_set - first_set == 1) return in_set(first_set);
  Pass& pass = unions_.emplace_back(Pass{next_page_++, {}});
  for (int set = first_set; set < end_set; ++set) pass.steps.push_back(step(in_set(set), 0, 1));
  plan_route(&pass.steps);
  return {pass.page, 1, 1, -1, false, nullptr};
}

TreeRoute::TreeRoute(const Pages& pages, const TreeView& tree, int index, uint8_t* memory)
    : memory_(memory), next_page_(pages.count()) {
  std::vector<int> set_starts(tree.leaves);
  for (int split = 0; split < tree.leaves - 1; ++split) {
    if (tree.categorical(split)) pages.add_sets(index, split, &sets_);
    set_starts[split + 1] = sets_.size();
  }
  struct Visit {
    int node, piece, slot;
  };
  const std::vector<bool> cuts = find_cuts(tree);
  const int most_slots = std::min(tree.leaves, kSlots);
  std::vector<Visit> roots{{tree.leaves > 1 ? 0 : ~0, -1, 0}}, waiting;
  waiting.reserve(most_slots);
  for (int piece = 0; piece < static_cast<int>(roots.size()); ++piece) {
    const Visit root = roots[piece];
    std::vector<Step> steps;
    steps.reserve(most_slots);
    if (piece > 0)
      steps.push_back(step({pieces_[root.piece].page, root.slot, 1, -1, true, nullptr}, 0, kOutside));
    leaves_.resize(piece * kSlots + most_slots);
    waiting.push_back({root.node, piece, 0});
    for (int slots = 1; !waiting.empty();) {
      const Visit visit = waiting.back();
      const int node = visit.node;
      waiting.pop_back();
      if (node < 0) {
        leaves_[piece * kSlots + visit.slot] = ~node;
      } else if (cuts[node] && node != root.node) {
        roots.push_back(visit);
      } else {
        const bool listed = tree.categorical(node);  // the listed categories move, and they go left
        const Rule rule =
            listed ? category_rule(set_starts[node], set_starts[node + 1]) : pages.rule(index, node);
        steps.push_back(step(rule, visit.slot, slots));
        waiting.push_back({listed ? tree.right[node] : tree.left[node], piece, visit.slot});
        waiting.push_back({listed ? tree.left[node] : tree.right[node], piece, slots++});
      }
    }
    plan_route(&steps);
    pieces_.push_back({next_page_++, std::move(steps)});
  }
  values_.resize(leaves_.size());
  for (size_t slot = 0; slot < leaves_.size(); ++slot) values_[slot] = tree.leaf_value[leaves_[slot]];
}

void TreeRoute::run(int offset, void* slots) const {
  const auto page_of = [&](const Pass& pass) { return memory_ + offset + pass.page * kRouteRows; };
  const auto route = [&](const Pass& pass, void* out) {
    kernels().route(pass.steps.data(), pass.steps.size(), offset, kRouteRows, out, false);
  };
  for (const Pass& pass : unions_) route(pass, page_of(pass));
  if (!wide()) return route(pieces_[0], slots);
  for (size_t piece = 0; piece < pieces_.size(); ++piece) {
    uint8_t* page = page_of(pieces_[piece]);
    route(pieces_[piece], page);
    binning_kernels().overlay_page(page, kRouteRows, piece * kSlots, static_cast<uint16_t*>(slots));
  }
}

}  // namespace adagbdt
