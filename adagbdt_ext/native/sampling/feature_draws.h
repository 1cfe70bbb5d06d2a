// The ways to draw a tree's features. Each returns them in ascending order.
#pragma once

#include <cstdint>
#include <vector>

namespace adagbdt {

// Draw number `turn` of `wanted` among `all`, with equal chances. Under the same seed it is gbdt's own draw,
// except where few are wanted: LightGBM then uses its generator's low bits, and favours some features.
std::vector<int> draw_uniformly(int all, int wanted, int seed, uint64_t turn);

// Gives `share` of a uniform draw's places to the features of the highest merit, if it is above zero.
std::vector<int> favour_by_merit(std::vector<int> drawn, const std::vector<double>& merit, double share,
                                 uint64_t key);

// The features to skip. One that is offered with chance p is put off for 1 / p - 1 trees, which costs that
// many times its stake. The fewest are offered for a total cost within `budget` if p is in proportion to the
// root of the stake, as with rows. None is skipped if few would be.
std::vector<int> skip_by_stakes(const std::vector<double>& stakes, double budget, double least_chance,
                                uint64_t key);

// Chances are in proportion to leverage, and capped at 1.
std::vector<int> draw_by_leverage(const std::vector<double>& leverage, int wanted, uint64_t key);

}  // namespace adagbdt
