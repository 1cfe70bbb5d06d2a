#include "growth/bin_table.h"

#include <algorithm>

#include "support/parallel.h"
#include "support/random.h"

namespace adagbdt {
namespace {

Rule numeric_rule(const Feature& feature, const Split& split) {
  const auto right = [&](int bin) {
    return bin == feature.missing_bin ? !split.default_left : bin > split.threshold;
  };
  // The range holds the bins that part from the commonest one, since foreign values must stay with it.
  const bool inverted = right(feature.common_bin);
  int first = inverted ? feature.first_stored_bin() : split.threshold + 1;
  int last = inverted ? split.threshold : feature.bins - 1;
  int exception = -1;
  const int missing = feature.missing_bin;
  if (missing >= 0 && missing != feature.common_bin) {
    const bool in_range = first <= missing && missing <= last;
    if (in_range != (right(missing) != inverted)) exception = feature.origin + missing;
  }
  // Kernels cannot state an empty range. If the exception is not the range, one value cancels itself.
  if (first > last) {
    const int only = exception >= 0 ? exception : 0;
    return {feature.column, only, 1, exception >= 0 ? -1 : 0, inverted, nullptr};
  }
  return {feature.column, feature.origin + first, last - first + 1, exception, inverted, nullptr};
}

std::vector<uint8_t> category_bits(const Feature& feature, const Column& column, const Split& split) {
  const std::vector<uint32_t>& left = split.categories;
  const bool common_left =
      std::count(left.begin(), left.end(), static_cast<uint32_t>(feature.common_bin)) > 0;
  std::vector<uint8_t> bits(ceil_div(column.values, 8 * kTablePageBytes) * kTablePageBytes,
                            common_left ? 0 : 0xff);
  if (common_left) {
    for (int value = feature.origin + feature.first_stored_bin(); value < feature.origin + feature.bins;
         ++value) {
      bits[value / 8] |= 1 << (value % 8);
    }
  }
  for (const int bin : left) {
    const int value = feature.origin + bin;
    if (bin != feature.common_bin) bits[value / 8] &= ~(1 << (value % 8));
  }
  return bits;
}

}  // namespace

OwnedRule::OwnedRule(const BinTable& table, const Split& split) {
  const Feature& feature = table.features[split.feature];
  if (!feature.categorical) {
    rule_ = numeric_rule(feature, split);
    return;
  }
  bits_ = category_bits(feature, table.columns[feature.column], split);
  rule_.column = feature.column;
  rule_.table = bits_.data();
  rule_.pages = bits_.size() / kTablePageBytes;
}

double share_of_zeros(const Column& column, int rows) {
  constexpr int kLooks = 256;
  int zeros = 0;
  for (int i = 0; i < kLooks; ++i) zeros += column.at(derive_key(0, i) % rows) == 0;
  return static_cast<double>(zeros) / kLooks;
}

}  // namespace adagbdt
