cmake_minimum_required(VERSION 3.19)
project(adagbdt LANGUAGES CXX)

set(LIGHTGBM_RELEASES "" CACHE STRING "The releases to build for, if not all in adagbdt_ext/releases.json")
option(ADAGBDT_WERROR "Treat warnings in our code as errors" OFF)
option(ADAGBDT_TESTS "Build native_tests, the direct tests of the core" OFF)
option(ADAGBDT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ADAGBDT_SANITIZE_THREADS "Build with ThreadSanitizer; only native_tests can run" OFF)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "AdaGBDT needs Linux and g++ (set CXX=g++): it shares C++ classes and the OpenMP "
                      "runtime with LightGBM's Linux wheel.")
endif()

include(cmake/LightGBM.cmake)
find_package(OpenMP REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_SKIP_RPATH ON) # lib_lightgbm.so is already loaded, and no other copy may be
set(native "${CMAKE_SOURCE_DIR}/adagbdt_ext/native")
include_directories("${native}")
link_libraries(OpenMP::OpenMP_CXX)
add_compile_options(-Wall -Wextra -fno-math-errno -fno-trapping-math $<$<BOOL:${ADAGBDT_WERROR}>:-Werror>)
if(ADAGBDT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr -fno-sanitize-recover=all)
elseif(ADAGBDT_SANITIZE_THREADS)
  set(sanitizers -fsanitize=thread)
endif()
if(sanitizers)
  add_compile_options(${sanitizers} -Og -g1)
  add_link_options(${sanitizers})
  set(kernel_options -O1) # their small functions must be inlined
  # These builds run where they are made, and spend no time on loops that cannot run there.
  include(CheckCXXSourceRuns)
  check_cxx_source_runs([[int main() { return __builtin_cpu_supports("avx512bw") != 0; }]] LACKS_AVX512)
  add_compile_definitions($<$<BOOL:${LACKS_AVX512}>:WITHOUT_AVX512>)
endif()

set(standard_headers <algorithm> <atomic> <cmath> <functional> <map> <memory> <mutex> <random> <vector>)

# The core cannot see LightGBM's headers; only the seam can.
file(GLOB core_sources CONFIGURE_DEPENDS "${native}/*/*.cpp")
list(FILTER core_sources EXCLUDE REGEX "/seam/[^/]*$")
add_library(core STATIC ${core_sources})
target_precompile_headers(core PRIVATE ${standard_headers})

# A library for each release of LightGBM: the same core, with a seam compiled for that release.
# Each folder of the seam is compiled as one unit, since LightGBM's headers take longer than our files.
file(GLOB layout_sources CONFIGURE_DEPENDS "${native}/seam/layout/*.cpp")
file(GLOB seam_sources CONFIGURE_DEPENDS "${native}/seam/*.cpp")
foreach(release IN LISTS LIGHTGBM_RELEASES)
  add_library(layout-${release} OBJECT ${layout_sources})
  target_compile_options(layout-${release} PRIVATE -fno-access-control)
  add_library(adagbdt-${release} SHARED ${seam_sources})
  foreach(target layout-${release} adagbdt-${release})
    target_link_libraries(${target} PRIVATE lightgbm-${release})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endforeach()
  target_link_libraries(adagbdt-${release} PRIVATE layout-${release} core)
  target_link_options(adagbdt-${release} PRIVATE -Wl,--no-undefined)
  string(MAKE_C_IDENTIFIER adagbdt-${release} name) # an editable install overlooks a name with dots
  set_target_properties(adagbdt-${release} PROPERTIES OUTPUT_NAME ${name})
  install(TARGETS adagbdt-${release} LIBRARY DESTINATION adagbdt_ext)
endforeach()

if(ADAGBDT_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS "${CMAKE_SOURCE_DIR}/tests/native/*.cpp")
  add_executable(native_tests ${test_sources})
  target_compile_options(native_tests PRIVATE -Og)
  target_precompile_headers(native_tests PRIVATE ${standard_headers})
  target_link_libraries(native_tests PRIVATE core)
endif()

file(GLOB loop_sources CONFIGURE_DEPENDS "${native}/kernels/loops/*.cpp")
function(add_kernel_set name)
  add_library(${name} OBJECT ${loop_sources})
  target_compile_definitions(${name} PRIVATE KERNEL_SET=KernelSet::${name})
  target_compile_options(${name} PRIVATE ${ARGN} ${kernel_options})
  target_link_libraries(core PRIVATE ${name})
endfunction()

# kernels/dispatch.cpp asks the CPU for these same extensions.
add_kernel_set(portable)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mprfchw) # a CPU without the last ignores it
  add_kernel_set(avx2 ${avx2_flags})
  if(NOT LACKS_AVX512)
    set(avx512_flags ${avx2_flags} -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
    add_kernel_set(avx512bw ${avx512_flags})
    add_kernel_set(avx512 ${avx512_flags} -mavx512vbmi -mavx512vbmi2)
  endif()
endif()

if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY configs datasets DESTINATION bench)
endif()
