#include "kernels/residuals.h"

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

// A float's top bits are its logarithm. Those of 1 + |x| give steps that are even near zero, and then grow
// by a sixteenth, over eight doublings.
void grade(const float* label, const double* score, int n, float typical, int sizes,
           uint8_t* __restrict grades) {
  constexpr int kHalf = kResidualSizes / 2, kStepBits = 19;
  const float scale = 8 / typical;
  const int coarser = __builtin_ctz(kResidualSizes / sizes);
  for (int i = 0; i < n; ++i) {
    const auto residual = static_cast<float>(label[i] - score[i]);
    const uint32_t bits = bit_cast<uint32_t>(1 + __builtin_fabsf(residual) * scale) - bit_cast<uint32_t>(1.f);
    const int steps = lesser<uint32_t>(bits >> kStepBits, kHalf - 1);
    grades[i] = (residual < 0 ? kHalf - 1 - steps : kHalf + steps) >> coarser;
  }
}

}  // namespace

template <>
ResidualKernels compiled_table<ResidualKernels, KERNEL_SET>() {
  return {grade};
}

}  // namespace adagbdt
