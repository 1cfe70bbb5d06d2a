#pragma once

#include <LightGBM/bin.h>

#include <cmath>

namespace adagbdt {

// BinMapper::ValueToBin, without its cast of a category that no int holds.
inline uint32_t bin_of_value(const LightGBM::BinMapper& mapper, double value) {
  return mapper.bin_type() == LightGBM::CategoricalBin && std::abs(value) >= 0x1p31
             ? 0
             : mapper.ValueToBin(value);
}

}  // namespace adagbdt
