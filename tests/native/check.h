// TEST(name) { CHECK(condition); } is all that the direct tests of the native core need.
#pragma once

#include <cmath>
#include <map>
#include <stdexcept>
#include <string>

inline std::map<std::string, void (*)()> all_tests;

#define TEST(name)                                                \
  static void name();                                             \
  static const bool name##_is_listed = (all_tests[#name] = name); \
  static void name()

#define CHECK(...)        \
  ((__VA_ARGS__) ? void() \
                 : throw std::runtime_error(__FILE__ ":" + std::to_string(__LINE__) + ": " #__VA_ARGS__))

inline bool near(double a, double b, double tolerance) {
  return std::abs(a - b) <= tolerance * (1 + std::abs(b));
}
