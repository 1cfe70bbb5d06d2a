#include "growth/schedule.h"
#include "kernel_cases.h"
#include "support/random.h"

namespace adagbdt {
namespace {

// An endless tree, whose nodes are told apart by their thresholds. Gains often tie, and some rise or are 0.
Split split_at(int number, int depth) {
  const double gain = derive_key(1, number) % 12 * (40 - depth) / 4;
  return {0, number, true, {}, gain};
}
int child_of(int number, int side) { return static_cast<int>(derive_key(number, side) >> 33); }

Shape grow_best_first(int root, int leaves) {
  std::vector<std::pair<Split, int>> open{{split_at(root, 0), 0}};
  Shape shape;
  while (shape.leaves() < leaves) {
    const auto best = std::max_element(open.begin(), open.end(),
                                       [](auto& a, auto& b) { return a.first.gain < b.first.gain; });
    const auto [split, depth] = *best;
    if (split.gain <= 0) break;
    shape.add(best - open.begin(), split);
    *best = {split_at(child_of(split.threshold, 0), depth + 1), depth + 1};
    open.emplace_back(split_at(child_of(split.threshold, 1), depth + 1), depth + 1);
  }
  return shape;
}

struct Outcome {
  Shape shape;
  int claims, most_in_hand;
};

// Keeps up to `threads` nodes claimed, and completes a random one at a time.
Outcome grow_out_of_order(int root_number, int leaves, size_t threads, Dice& dice) {
  Node root;
  root.best.split = split_at(root_number, 0);
  Schedule schedule(&root, leaves);
  std::vector<Node*> in_hand;
  size_t most = 0;
  const auto mostly = [&](const Node&, bool likely) { return likely || dice.chance(0.9); };
  while (!schedule.finished()) {
    for (Node* node; in_hand.size() < threads && (node = schedule.claim(mostly));) in_hand.push_back(node);
    CHECK(!in_hand.empty());
    most = std::max(most, in_hand.size());
    std::swap(in_hand[dice.below(in_hand.size())], in_hand.back());
    Node* node = in_hand.back();
    in_hand.pop_back();
    for (const int side : {0, 1}) {
      node->children[side].depth = node->depth + 1;
      node->children[side].best.split = split_at(child_of(node->best.split.threshold, side), node->depth + 1);
    }
    schedule.complete(node);
  }
  CHECK(!schedule.claim(mostly));
  return {schedule.take_shape(), schedule.claims(), static_cast<int>(most)};
}

TEST(splits_are_taken_best_first_whatever_the_order_of_expansion) {
  Dice dice;
  for (int root = 0; root < 30; ++root) {
    for (const int leaves : {2, 3, 31, 600}) {
      const Shape expected = grow_best_first(root, leaves);
      for (const int threads : {1, 2, 64}) {
        const auto [shape, claims, most_in_hand] = grow_out_of_order(root, leaves, threads, dice);
        CHECK(shape.size() == expected.size() && claims <= Schedule::most_expansions(leaves));
        CHECK(threads > 1 || claims <= shape.size());  // one thread never expands a node in vain
        for (int i = 0; i < shape.size(); ++i)
          CHECK(shape[i].leaf == expected[i].leaf && shape[i].split.threshold == expected[i].split.threshold);
      }
    }
  }
}

TEST(the_look_ahead_feeds_many_threads) {
  Dice dice;
  int most_of_small = 0, most_of_large = 0;
  for (int root = 0; root < 10; ++root) {
    most_of_small = std::max(most_of_small, grow_out_of_order(root, 31, 64, dice).most_in_hand);
    most_of_large = std::max(most_of_large, grow_out_of_order(root, 255, 64, dice).most_in_hand);
  }
  CHECK(most_of_small >= 14 && most_of_large == 64);
}

}  // namespace
}  // namespace adagbdt
