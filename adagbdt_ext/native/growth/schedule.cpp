#include "growth/schedule.h"

namespace adagbdt {

Schedule::Schedule(Node* root, int leaves) : leaves_(leaves) {
  if (root->splittable()) turns_.emplace(root->best.split.gain, 0, root);
  admit(root, root->best.split.gain);
  advance();
}

Node* Schedule::claim(const Judge& worth_it) {
  Node* node = next(worth_it);
  if (node) node->children = children_.emplace_back().data();
  return node;
}

Node* Schedule::next(const Judge& worth_it) {
  if (finished()) return nullptr;
  Node* due = std::get<Node*>(turns_.top());
  if (!due->children) return due;
  while (!unclaimed_.empty() && std::get<Node*>(unclaimed_.top())->children) unclaimed_.pop();
  if (unclaimed_.empty() || claims() - shape_.size() >= most_ahead(leaves_)) return nullptr;
  Node* node = std::get<Node*>(unclaimed_.top());
  // Below the last contender a node is never split, and the last split needs no expansion.
  if (static_cast<int>(contenders_.size()) == leaves_ - 1 && node->standing <= contenders_.top())
    return nullptr;
  // Gains tend to fall at least as fast as the leaves multiply.
  const bool likely = node->standing * leaves_ >= due->standing * shape_.leaves();
  return worth_it(*node, likely) ? node : nullptr;
}

void Schedule::complete(Node* node) {
  node->expanded = true;
  for (Node* child : {node->children, node->children + 1}) admit(child, node->standing);
  advance();
}

void Schedule::admit(Node* node, double ceiling) {
  if (!node->splittable()) return;
  node->standing = std::min(ceiling, node->best.split.gain);
  unclaimed_.emplace(node->standing, node->best.split.gain, node);
  contenders_.push(node->standing);
  if (static_cast<int>(contenders_.size()) == leaves_) contenders_.pop();
}

void Schedule::advance() {
  while (!turns_.empty()) {
    const auto [gain, negated_leaf, node] = turns_.top();
    const bool last = shape_.leaves() + 1 == leaves_;  // its children need no splits of their own
    if (!node->expanded && !last) return;
    turns_.pop();
    Split split = node->best.split;
    if (!last) split.rival_gain = std::max(0.0, split.rival_gain - node->rival_keeps);
    const int leaves[] = {-negated_leaf, shape_.add(-negated_leaf, std::move(split))};
    if (last) turns_ = {};
    for (int side = 0; side < 2 && !last; ++side) {
      Node* child = node->children + side;
      if (child->splittable()) turns_.emplace(child->best.split.gain, -leaves[side], child);
    }
  }
}

}  // namespace adagbdt
