#include "engine/quantiser.h"

#include <cmath>

#include "kernels/rows.h"
#include "support/parallel.h"
#include "support/random.h"

namespace adagbdt {
namespace {

// Values that are all zero, or not all finite, come back as they are.
const float* on_levels(const float* values, int rows, int levels, const uint64_t* key, int threads,
                       Buffer<float>* memory) {
  std::vector<float> tops(ceil_div(rows, kBlockRows));
  for_blocks(threads, rows, [&](Block block, int) {
    tops[block.index] = row_kernels().largest_magnitude(values + block.begin, block.size);
  });
  const float step = row_kernels().largest_magnitude(tops.data(), static_cast<int>(tops.size())) / levels;
  if (!std::isnormal(step)) return values;
  float* out = memory->reserve(rows);
  for_blocks(threads, rows, [&](Block block, int) {
    row_kernels().round_to_steps(values + block.begin, step, key, block.begin, block.size, out + block.begin);
  });
  return out;
}

}  // namespace

Gradients Quantiser::round(const Gradients& exact, const Quantisation& settings, uint64_t key, int threads) {
  const uint64_t keys[] = {derive_key(key, 0), derive_key(key, 1)};
  const bool random = settings.at_random;
  Gradients rounded = exact;
  // Half of the gradient's levels are for each sign.
  rounded.g = on_levels(exact.g, exact.rows, settings.levels / 2, random ? &keys[0] : nullptr, threads, &g_);
  rounded.h = on_levels(exact.h, exact.rows, settings.levels, random ? &keys[1] : nullptr, threads, &h_);
  return rounded;
}

}  // namespace adagbdt
