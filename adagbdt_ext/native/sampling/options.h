// The sampler's parameters. adagbdt_ext/params.py validates them.
#pragma once

#include "support/shared_struct.h"

namespace adagbdt {

enum class SizeRule : int64_t { kGain, kMassart, kHoeffding, kWatanabe, kFixed };
enum class RowSampling : int64_t { kGradient, kUniform };
enum class FeatureSampling : int64_t { kImportance, kUniform, kLeverage, kAuto };

#define ADAGBDT_OPTIONS(FIELD)                            \
  FIELD(SizeRule, size_rule)                              \
  FIELD(RowSampling, row_sampling)                        \
  FIELD(FeatureSampling, feature_sampling)                \
  FIELD(double, fraction) /* of the rows, under kFixed */ \
  FIELD(double, error)                                    \
  FIELD(double, confidence)                               \
  FIELD(double, gain_error)                               \
  FIELD(double, remain_feature_fraction)
ADAGBDT_SHARED_STRUCT(Options, ADAGBDT_OPTIONS);

}  // namespace adagbdt
