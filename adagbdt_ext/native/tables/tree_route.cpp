#include "tables/tree_route.h"

#include "kernels/route_plan.h"

namespace adagbdt {
namespace {

// A piece's last slot holds the rows that are not its own.
constexpr int kSlots = 256, kOutside = kPageMissing;

// One value for every split and leaf, indexed as children are, without a branch on which it is.
template <typename T>
struct ByNode {
  ByNode(const TreeView& tree, T value) : values(2 * tree.leaves, value), leaves(tree.leaves) {}
  T& operator[](int node) { return values[leaves + node]; }
  std::vector<T> values;
  int leaves;
};

// Which splits start a piece. Working upwards, the larger side is cut off wherever both do not fit.
std::vector<uint8_t> find_cuts(const TreeView& tree) {
  std::vector<uint8_t> cuts(tree.leaves);
  if (tree.leaves <= kSlots) return cuts;
  ByNode<int> slots(tree, 1);
  for (int split = tree.leaves - 1; split-- > 0;) {
    const int left = tree.left[split], right = tree.right[split];
    while ((slots[split] = slots[left] + slots[right]) > kOutside) {
      const int larger = slots[left] > slots[right] ? left : right;
      cuts[larger] = true, slots[larger] = 1;
    }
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
  struct Place {
    int piece, slot;
  };
  ByNode<Place> places(tree, {0, 0});
  const std::vector<uint8_t> cuts = find_cuts(tree);
  const int most_slots = std::min(tree.leaves, kSlots);
  const auto add_piece = [&] { pieces_.emplace_back(Pass{next_page_++, {}}).steps.reserve(most_slots); };
  add_piece();
  for (int split = 0; split < tree.leaves - 1; ++split) {
    Place place = places[split];
    if (cuts[split]) {
      const Rule elsewhere{pieces_[place.piece].page, place.slot, 1, -1, true, nullptr};
      place = {static_cast<int>(pieces_.size()), 0};
      add_piece();
      pieces_.back().steps.push_back(step(elsewhere, 0, kOutside));
    }
    const bool listed = tree.categorical(split);  // the listed categories move, and they go left
    const Rule rule =
        listed ? category_rule(set_starts[split], set_starts[split + 1]) : pages.rule(index, split);
    std::vector<Step>& steps = pieces_[place.piece].steps;
    const int new_slot = steps.size() + (place.piece == 0);
    steps.push_back(step(rule, place.slot, new_slot));
    places[(listed ? tree.right : tree.left)[split]] = place;
    places[(listed ? tree.left : tree.right)[split]] = {place.piece, new_slot};
  }
  for (Pass& piece : pieces_) plan_route(&piece.steps);
  leaves_.resize(pieces_.size() * most_slots), values_.resize(leaves_.size());
  for (int leaf = 0; leaf < tree.leaves; ++leaf) {
    const int slot = places[~leaf].piece * kSlots + places[~leaf].slot;
    leaves_[slot] = leaf, values_[slot] = tree.leaf_value[leaf];
  }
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
