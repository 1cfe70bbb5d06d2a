// The form of the C functions that Python calls: each returns null, or an error message.
#pragma once

#include <stdexcept>
#include <string>

namespace adagbdt {

template <typename Body>
const char* guarded(const Body& body) {
  thread_local std::string message;
  try {
    body();
    return nullptr;
  } catch (const std::exception& error) {
    return (message = error.what()).c_str();
  }
}

#define API extern "C" __attribute__((visibility("default"))) const char*

}  // namespace adagbdt
