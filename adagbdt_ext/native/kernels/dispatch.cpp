#include "kernels/dispatch.h"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace adagbdt {
namespace {

KernelSet choose() {
  const char* variable = std::getenv("ADAGBDT_KERNELS");
  const std::string wanted = variable ? variable : "";
  if (wanted.empty()) return widest_kernel_set();
  std::string names;
  for (int index = 0; index <= static_cast<int>(widest_kernel_set()); ++index) {
    const auto set = static_cast<KernelSet>(index);
    if (wanted == name_of(set)) return set;
    names += std::string(" ") + name_of(set);
  }
  throw std::runtime_error("ADAGBDT_KERNELS is '" + wanted +
                           "'. Unset it, or name one that this CPU runs:" + names);
}

}  // namespace

KernelSet widest_kernel_set() {
#if defined(__x86_64__)
#define HAS __builtin_cpu_supports
  if (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2") && HAS("popcnt")) {
    if (!(HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl"))) return KernelSet::avx2;
    return HAS("avx512vbmi") && HAS("avx512vbmi2") ? KernelSet::avx512 : KernelSet::avx512bw;
  }
#undef HAS
#endif
  return KernelSet::portable;
}

KernelSet kernel_set() {
  static const KernelSet chosen = choose();
  return chosen;
}

const char* name_of(KernelSet set) {
  constexpr const char* kNames[] = {"portable", "avx2", "avx512bw", "avx512"};
  return kNames[static_cast<int>(set)];
}

}  // namespace adagbdt
