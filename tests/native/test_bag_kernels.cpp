#include "kernel_cases.h"
#include "kernels/rows.h"
#include "support/stock_random.h"

namespace adagbdt {
namespace {

TEST(a_bag_is_what_single_steps_of_the_generator_give) {
  on_every_set<RowKernels>([](const RowKernels& run, Dice& dice, int n) {
    if (n > kBagRows) return;
    const auto labels = dice.many(n, [&] { return 1.f * dice.below(2); });
    for (const float* label : {labels.data(), static_cast<const float*>(nullptr)}) {
      uint32_t state = dice.word(), naive = state;
      std::vector<uint64_t> bits((n + 63) / 64);
      int count = run.draw_bag(&state, label, 9000, 30000, n, bits.data());
      for (int i = 0; i < n; ++i) {
        naive = advanced(naive);
        CHECK(bit(bits, i) == (stock_number(naive) < (label && label[i] ? 30000 : 9000)));
        count -= bit(bits, i);
      }
      CHECK(count == 0 && state == naive);
    }
  });
}

TEST(rows_outside_the_bag_get_the_spare_leaf) {
  on_every_set<RowKernels>([](const RowKernels& run, Dice& dice, int n) {
    for (const bool wide : {false, true}) {
      const TestColumn leaves(n + 15, wide, dice);
      const std::vector<uint64_t> bits = dice.bits(n, 0.6);
      std::vector<uint16_t> out(n + 15);
      run.replace_unset(leaves.bytes.data(), wide, bits.data(), n, 999, out.data());
      for (int i = 0; i < n; ++i) CHECK(out[i] == (bit(bits, i) ? leaves[i] : 999));
    }
  });
}

TEST(values_round_to_the_nearest_step_or_without_bias) {
  on_every_set<RowKernels>([](const RowKernels& run, Dice& dice, int n) {
    const auto values = dice.many(n, [&] { return 0.1f + dice.normal() / 20 - dice.below(3); });
    std::vector<float> nearest(n), random(n);
    const uint64_t key = dice.word();
    run.round_to_steps(values.data(), 0.5f, nullptr, 0, n, nearest.data());
    run.round_to_steps(values.data(), 0.5f, &key, 0, n, random.data());
    float top = 0, bias = 0;
    for (int i = 0; i < n; ++i) {
      CHECK(nearest[i] == std::round(2 * values[i]) / 2);
      CHECK(std::fmod(random[i], 0.5f) == 0 && std::abs(random[i] - values[i]) < 0.5f);
      top = std::max(top, std::abs(values[i]));
      bias += random[i] - values[i];
    }
    CHECK(std::abs(bias) < std::sqrt(n));
    CHECK(run.largest_magnitude(values.data(), n) == top);
  });
}

}  // namespace
}  // namespace adagbdt
