#pragma once

namespace adagbdt {

// Keeps a loop on plain loads, where the compiler would build or take apart a vector lane by lane. Static,
// since the kernels use it: see kernels/dispatch.h.
template <typename T>
[[gnu::always_inline]] static inline T scalar(T value) {
  asm("" : "+r"(value));
  return value;
}

}  // namespace adagbdt
