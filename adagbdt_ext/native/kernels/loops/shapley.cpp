#include "kernels/shapley.h"

#include "kernels/loops/simd.h"

namespace adagbdt {
namespace {

using Doubles = Vector<double>;

void descend(const SplitTerms* terms, int points, int n, const double* product, Side left, Side right) {
  for (int i = 0; i < n; i += kLanesOf<double>) {
    const auto lefts = load<Doubles>(left.joined + i), rights = load<Doubles>(right.joined + i);
    const Doubles gone = 1 - lefts - rights;
    for (int point = 0, at = i; point < points; ++point, at += kShapleyRows) {
      const SideTerms &l = terms[point].left, &r = terms[point].right;
      const auto above = load<Doubles>(product + at);
      store(left.values + at, above * (lefts * l.joins + rights * l.leaves + gone * l.gone));
      store(right.values + at, above * (rights * r.joins + lefts * r.leaves + gone * r.gone));
    }
  }
}

void ascend(const SplitTerms* terms, int points, int n, Side left, Side right, double* sum, double* credit) {
  for (int i = 0; i < n; i += kLanesOf<double>) {
    Doubles if_left{}, if_right{};
    for (int point = 0, at = i; point < points; ++point, at += kShapleyRows) {
      const SideTerms &l = terms[point].left, &r = terms[point].right;
      const auto left_sum = load<Doubles>(left.values + at), right_sum = load<Doubles>(right.values + at);
      store(sum + at, left_sum + right_sum);
      if_left += left_sum * l.joins_credit + right_sum * r.leaves_credit;
      if_right += right_sum * r.joins_credit + left_sum * l.leaves_credit;
    }
    store(credit + i, if_left * load<Doubles>(left.joined + i) + if_right * load<Doubles>(right.joined + i));
  }
}

}  // namespace

template <>
ShapleyKernels compiled_table<ShapleyKernels, KERNEL_SET>() {
  return {descend, ascend};
}

}  // namespace adagbdt
