// From the plain sums of a column's values to the running sums that the split search reads.
#pragma once

#include "growth/bin_table.h"

namespace adagbdt {

// `bins` is indexed by the column's values. Unless the first of them holds just the feature's commonest bin,
// that bin is what the others leave of the total.
inline void cumulate_feature(const Feature& feature, const Pair* bins, Pair total, bool zero_is_common,
                             Pair* out) {
  const Kernels& run = kernels();
  const Pair* own = bins + feature.origin;
  const int common = feature.common_bin, after = feature.bins - common - 1;
  if (feature.bins == 2) {
    const Pair rare = own[1 - common];
    out[0] = common == 0 ? total - rare : rare;
    out[1] = total;
  } else {
    Pair in_common = bins[0];
    if (!zero_is_common) {
      in_common = total;
      for (int bin = feature.first_stored_bin(); bin < feature.bins; ++bin) in_common -= own[bin];
    }
    out[common] = run.cumulate(own, common, 0, out) + in_common;
    run.cumulate(own + common + 1, after, out[common], out + common + 1);
  }
  if (const int missing = feature.missing_bin; missing >= 0) {
    const Pair in_missing = out[missing] - (missing > 0 ? out[missing - 1] : 0);
    for (int bin = missing; bin < feature.bins; ++bin) out[bin] -= in_missing;
  }
}

}  // namespace adagbdt
