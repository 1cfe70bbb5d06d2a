#include "sampling/feature_draws.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/random.h"
#include "support/stock_random.h"

namespace adagbdt {
namespace {

// Each feature's chance of inclusion, listed by falling leverage. The chances sum to `wanted`.
std::vector<double> chances(const std::vector<double>& leverage, const std::vector<int>& ranked, int wanted) {
  const int count = static_cast<int>(ranked.size());
  constexpr double kLeastLeverage = 1e-12;  // features without leverage fill the places left over
  std::vector<double> weight(count), remaining(count + 1, 0), chance(count, 1);
  for (int i = count - 1; i >= 0; --i) {
    weight[i] = leverage[ranked[i]] + kLeastLeverage;
    remaining[i] = remaining[i + 1] + weight[i];
  }
  int always = 0;
  while (always < wanted && weight[always] * (wanted - always) >= remaining[always]) ++always;
  for (int i = always; i < count; ++i) chance[i] = weight[i] * (wanted - always) / remaining[always];
  return chance;
}

}  // namespace

std::vector<int> draw_uniformly(int all, int wanted, int seed, uint64_t turn) {
  std::vector<int> drawn;
  uint32_t state = advanced(seed, stock_steps(turn * all));
  for (int feature = 0; feature < all; ++feature) {
    state = advanced(state);
    const int64_t open_places = wanted - static_cast<int>(drawn.size());
    if (int64_t{stock_number(state)} * (all - feature) < open_places * kStockNumbers)
      drawn.push_back(feature);
  }
  return drawn;
}

std::vector<int> favour_by_merit(std::vector<int> drawn, const std::vector<double>& merit, double share,
                                 uint64_t key) {
  const int wanted = static_cast<int>(drawn.size());
  const int most = std::max(1, static_cast<int>(wanted * share + 1e-9));
  // One place stays open unless all are asked for, or a tree of one feature would never try another.
  const size_t places = share < 1 ? std::min(most, wanted - 1) : most;
  std::vector<int> chosen;
  for (size_t feature = 0; feature < merit.size(); ++feature) {
    if (merit[feature] > 0) chosen.push_back(static_cast<int>(feature));
  }
  std::stable_sort(chosen.begin(), chosen.end(), [&](int a, int b) { return merit[a] > merit[b]; });
  chosen.resize(std::min(places, chosen.size()));
  std::sort(chosen.begin(), chosen.end());
  const auto reserved = [&](int feature) {
    return std::binary_search(chosen.begin(), chosen.end(), feature);
  };
  drawn.erase(std::remove_if(drawn.begin(), drawn.end(), reserved), drawn.end());
  std::sort(drawn.begin(), drawn.end(), [&](int a, int b) { return ticket(key, a) < ticket(key, b); });
  drawn.resize(wanted - chosen.size());
  drawn.insert(drawn.end(), chosen.begin(), chosen.end());
  std::sort(drawn.begin(), drawn.end());
  return drawn;
}

std::vector<int> skip_by_stakes(const std::vector<double>& stakes, double budget, double least_chance,
                                uint64_t key) {
  if (!(budget > 0)) return {};
  std::vector<double> roots;
  for (const double stake : stakes) roots.push_back(std::sqrt(stake));
  const auto chance = [&](double root, double scale) { return std::clamp(root * scale, least_chance, 1.0); };
  double low = 0x1p-4, enough = 0x1p28;
  for (int step = 0; step < 12; ++step) {
    const double scale = std::sqrt(low * enough);
    double cost = 0;
    for (const double root : roots) cost += root * root * (1 / chance(root, scale) - 1);
    (cost > budget ? low : enough) = scale;
  }
  std::vector<int> skipped;
  double expected = 0;
  for (size_t i = 0; i < roots.size(); ++i) {
    expected += chance(roots[i], enough);
    if (unit_interval(ticket(key, i)) >= chance(roots[i], enough)) skipped.push_back(static_cast<int>(i));
  }
  constexpr double kWorthSkipping = 0.85;  // beyond this share, packing other columns costs what it saves
  if (expected > kWorthSkipping * roots.size() || skipped.size() == roots.size()) skipped.clear();
  return skipped;
}

std::vector<int> draw_by_leverage(const std::vector<double>& leverage, int wanted, uint64_t key) {
  const int count = static_cast<int>(leverage.size());
  std::vector<int> ranked(count);
  std::iota(ranked.begin(), ranked.end(), 0);
  std::vector<int> order = ranked;
  std::stable_sort(ranked.begin(), ranked.end(), [&](int a, int b) { return leverage[a] > leverage[b]; });
  const std::vector<double> chance = chances(leverage, ranked, wanted);

  // Systematic sampling along a shuffled order: exactly `wanted` features, each with exactly its chance.
  for (int i = count - 1; i > 0; --i) std::swap(order[i], order[derive_key(key, i) % (i + 1)]);
  std::vector<int> drawn;
  double position = unit_interval(static_cast<uint32_t>(derive_key(key, 0))) + 0x1p-25;
  for (const int i : order) {
    position += chance[i];
    if (position < 1) continue;
    position -= 1;
    drawn.push_back(ranked[i]);
  }
  std::sort(drawn.begin(), drawn.end());
  return drawn;
}

}  // namespace adagbdt
