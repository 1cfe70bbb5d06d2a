#include "growth/row_leaves.h"

#include <numeric>
#include <optional>

#include "growth/router.h"
#include "kernels/rows.h"

namespace adagbdt {
namespace {

std::vector<OwnedRule> rules_of(const BinTable& table, const Shape& shape) {
  std::vector<OwnedRule> rules;
  rules.reserve(shape.size());
  for (int i = 0; i < shape.size(); ++i) rules.emplace_back(table, shape[i].split);
  return rules;
}

// Stripes of whole blocks, few enough that one set of sums for each is cheap. Not set by the thread count.
int stripe_rows(int rows, int leaves) {
  constexpr int kMostStripes = 256, kLeastRowsPerLeaf = 64;
  return ceil_div(std::max(rows / kMostStripes, leaves * kLeastRowsPerLeaf), kBlockRows) * kBlockRows;
}

}  // namespace

void RowLeaves::reserve(int rows, int leaves) {
  rows_ = rows;
  wide_ = leaves > 256;
  stored_as_.resize(leaves);
  std::iota(stored_as_.begin(), stored_as_.end(), 0);
  numbers_.reserve(static_cast<size_t>(rows) * (wide_ ? 2 : 1));
}

// Calls fill(first_row, size, thread) on each block of rows, and sums the block while its leaves are in
// cache.
template <typename Fill>
void RowLeaves::sum(int leaves, const Gradients& gradients, int threads, const Fill& fill) {
  const int stripe = stripe_rows(rows_, leaves), stripes = ceil_div(rows_, stripe);
  const int lanes = leaves <= 64 ? 8 : 4;     // within the first-level cache
  const size_t slots = (leaves + 1) * lanes;  // rows outside the bag are summed into a spare leaf
  LeafSums* const by_stripe = stripes_.reserve(static_cast<size_t>(stripes) * leaves);
  const auto sum_stripe = [&](Block block, int thread) {
    std::vector<LeafLane> parts(slots);
    LeafLane* const own = parts.data();
    for (int done = 0; done < block.size; done += kBlockRows) {
      const int row = block.begin + done, size = std::min(kBlockRows, block.size - done);
      fill(row, size, thread);
      if (!gradients.g) continue;
      uint16_t bagged[kBlockRows];
      if (gradients.bag)
        row_kernels().replace_unset(at(row), wide_, gradients.bag + row / 64, size, leaves, bagged);
      kernels().sum_leaves(gradients.bag ? bagged : at(row), gradients.bag || wide_, gradients.g + row,
                           gradients.h + row, size, lanes, own);
    }
    for (int leaf = 0; leaf < leaves; ++leaf) {
      LeafLane total;
      for (const LeafLane* lane = own + leaf * lanes; lane != own + (leaf + 1) * lanes; ++lane)
        total.gradient += lane->gradient, total.hessian += lane->hessian, total.rows += lane->rows;
      by_stripe[block.index * leaves + leaf] = {total.gradient, total.hessian,
                                                static_cast<int64_t>(total.rows)};
    }
  };
  for_blocks(threads, rows_, sum_stripe, stripe);
  sums_.assign(leaves, {});
  for (int index = 0; index < stripes; ++index) {
    for (int leaf = 0; leaf < leaves; ++leaf) sums_[leaf] += by_stripe[index * leaves + leaf];
  }
}

std::vector<LeafSums> RowLeaves::route(const BinTable& table, const Shape& shape, const Gradients& gradients,
                                       int threads) {
  reserve(table.rows, shape.leaves());
  const std::vector<OwnedRule> rules = rules_of(table, shape);
  std::vector<Step> steps;
  for (int i = 0; i < shape.size(); ++i)
    steps.push_back({rules[i].get(), table.columns[rules[i].get().column], shape[i].leaf, i + 1});
  const CategoryClasses classes(table, &steps);
  std::vector<std::optional<Router>> routers(threads);
  sum(shape.leaves(), gradients, threads, [&](int row, int size, int thread) {
    if (!routers[thread]) routers[thread].emplace(table, classes, steps);
    for (const int end = row + size; row < end; row += std::min(kRouteRows, end - row))
      routers[thread]->route(row, std::min(kRouteRows, end - row), at(row), wide_);
  });
  return sums_;
}

std::vector<LeafSums> RowLeaves::assign(int leaves, const Members& members, const Gradients& gradients,
                                        int threads) {
  reserve(gradients.rows, leaves);
  with_numbers([&](auto* numbers) {
    // By stretches of rows, not by leaves, whose rows share cache lines.
    const auto mark = [&](Block block, int) {
      for (int leaf = 0; leaf < leaves; ++leaf) {
        const auto [begin, end] = members(leaf);
        for (auto row = std::lower_bound(begin, end, block.begin);
             row != end && *row - block.begin < block.size; ++row)
          numbers[*row] = leaf;
      }
    };
    for_blocks(threads, rows_, mark, std::max(kBlockRows, ceil_div(rows_, threads)));
  });
  sum(leaves, gradients, threads, [](int, int, int) {});
  return sums_;
}

std::vector<LeafSums> RowLeaves::reroute(const BinTable& table, const Shape& pruned,
                                         const std::vector<int>& survivors, const Gradients& gradients,
                                         int threads) {
  const std::vector<OwnedRule> rules = rules_of(table, pruned);
  const auto descend = [&](int row) {
    int node = pruned.root();
    while (node >= 0) {
      const bool right = rules[node].goes_right(table.columns[rules[node].get().column].at(row));
      node = right ? pruned[node].right : pruned[node].left;
    }
    return ~node;
  };
  // Rows keep their stored numbers, which spares rewriting them all.
  std::vector<LeafSums> sums(pruned.leaves());
  std::vector<uint8_t> dropped(std::max<size_t>(32, survivors.size() / 8 + 1));
  stored_as_.resize(pruned.leaves());
  for (size_t number = 0; number < survivors.size(); ++number) {
    if (survivors[number] == kDropped) {
      dropped[number / 8] |= 1 << (number % 8);
    } else {
      sums[survivors[number]] = sums_[number];
      stored_as_[survivors[number]] = static_cast<int>(number);
    }
  }
  std::vector<std::vector<std::pair<int, LeafSums>>> moved(ceil_div(rows_, kBlockRows));
  for_blocks(threads, rows_, [&](Block block, int) {
    int32_t found[kBlockRows + 16];
    const int count = kernels().find_leaves(at(block.begin), wide_, dropped.data(), block.size, found);
    for (int i = 0; i < count; ++i) {
      const int row = block.begin + found[i], leaf = descend(row);
      with_numbers([&](auto* numbers) { numbers[row] = stored_as_[leaf]; });
      if (gradients.in_bag(row))
        moved[block.index].push_back({leaf, {gradients.g[row], gradients.h[row], 1}});
    }
  });
  for (const auto& block : moved) {
    for (const auto& [leaf, row] : block) sums[leaf] += row;
  }
  return sums;
}

std::vector<std::vector<int>> RowLeaves::rows_in(const std::vector<int>& leaves, int threads) const {
  std::vector<uint8_t> wanted(std::max<size_t>(32, sums_.size() / 8 + 1));
  std::vector<int> place(sums_.size());
  for (size_t i = 0; i < leaves.size(); ++i) {
    const int number = stored_as_[leaves[i]];
    wanted[number / 8] |= 1 << (number % 8);
    place[number] = static_cast<int>(i);
  }
  std::vector<std::vector<int>> blocks(ceil_div(rows_, kBlockRows)), members(leaves.size());
  for_blocks(threads, rows_, [&](Block block, int) {
    int32_t found[kBlockRows + 16];
    const int count = kernels().find_leaves(at(block.begin), wide_, wanted.data(), block.size, found);
    for (int i = 0; i < count; ++i) blocks[block.index].push_back(block.begin + found[i]);
  });
  with_numbers([&](auto* numbers) {
    for (const std::vector<int>& block : blocks) {
      for (const int row : block) members[place[numbers[row]]].push_back(row);
    }
  });
  return members;
}

void RowLeaves::add_scores(const std::vector<double>& values, double* score, int threads) const {
  std::vector<double> by_number(sums_.size());
  for (size_t leaf = 0; leaf < values.size(); ++leaf) by_number[stored_as_[leaf]] = values[leaf];
  for_blocks(threads, rows_, [&](Block block, int) {
    kernels().add_scores(at(block.begin), wide_, by_number.data(), block.size, score + block.begin);
  });
}

}  // namespace adagbdt
