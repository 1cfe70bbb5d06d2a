// A struct that Python reads or fills. Its fields are listed once, and Python builds its own from kLayout.
#pragma once

#include <cstdint>

#define ADAGBDT_MEMBER(type, name) type name{};
#define ADAGBDT_LAYOUT(type, name) #name ":" #type " "
// FIELDS(FIELD) expands to FIELD(type, name) for each one. Types are int64_t, double, or enums of 64 bits.
#define ADAGBDT_SHARED_STRUCT(Name, FIELDS)                        \
  struct Name {                                                    \
    FIELDS(ADAGBDT_MEMBER)                                         \
    static constexpr const char* kLayout = FIELDS(ADAGBDT_LAYOUT); \
  }
