// All that the seam does differently for each release of LightGBM. LIGHTGBM_RELEASE is 460 for 4.6.0.
#pragma once

#include <LightGBM/arrow.h>
#include <LightGBM/dataset.h>

#if LIGHTGBM_RELEASE < 470
// Arrow's C stream interface, which the headers of later releases declare.
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
#endif

namespace adagbdt {

// See Residuals::by_next_weight.
constexpr bool kPercentilesByNextWeight = LIGHTGBM_RELEASE < 470;

inline int place_in_group(const LightGBM::Dataset& data, int feature) {
#if LIGHTGBM_RELEASE < 470
  return data.Feture2SubFeature(feature);
#else
  return data.Feature2SubFeature(feature);
#endif
}

}  // namespace adagbdt
