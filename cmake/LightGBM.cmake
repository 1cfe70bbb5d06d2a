# A target lightgbm-RELEASE for each of LIGHTGBM_RELEASES: the official wheel's library, and the headers from
# the source archive. pip fetches those that are not in the folder LIGHTGBM_ARCHIVES.
set(releases_file "${CMAKE_SOURCE_DIR}/adagbdt_ext/releases.json")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${releases_file}")
file(READ "${releases_file}" checksums)
if(NOT LIGHTGBM_RELEASES)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]+\\.[0-9]+" LIGHTGBM_RELEASES "${checksums}")
endif()
set(archives "$ENV{LIGHTGBM_ARCHIVES}")
if(NOT archives)
  set(archives "${CMAKE_BINARY_DIR}/archives")
endif()
set(cpu ${CMAKE_SYSTEM_PROCESSOR})
find_package(Python REQUIRED COMPONENTS Interpreter)

# Sets `archive` to the file that matches `pattern`. Further arguments tell pip which file to fetch.
function(fetch_lightgbm release pattern)
  file(LOCK "${archives}" DIRECTORY GUARD FUNCTION RESULT_VARIABLE unused) # builds may share the folder
  file(GLOB archive "${archives}/${pattern}")
  if(NOT archive)
    execute_process(COMMAND "${Python_EXECUTABLE}" -m pip download --quiet --no-deps --dest "${archives}"
                            ${ARGN} "lightgbm==${release}")
    file(GLOB archive "${archives}/${pattern}")
  endif()
  if(NOT archive)
    message(FATAL_ERROR "pip could not fetch ${pattern}. To build offline, put it in a folder, and set "
                        "LIGHTGBM_ARCHIVES to that folder's absolute path.")
  endif()
  set(archive "${archive}" PARENT_SCOPE)
endfunction()

function(require_checksum file release kind)
  string(JSON expected GET "${checksums}" ${release} ${kind})
  file(SHA256 "${file}" digest)
  if(NOT digest STREQUAL expected)
    message(FATAL_ERROR "${file} is not from the LightGBM ${release} release: its SHA-256 is ${digest}.")
  endif()
endfunction()

foreach(release IN LISTS LIGHTGBM_RELEASES)
  set(folder "${CMAKE_BINARY_DIR}/lightgbm-${release}")
  set(library "${folder}/lightgbm/lib/lib_lightgbm.so")
  if(NOT EXISTS "${library}")
    fetch_lightgbm(${release} lightgbm-${release}.tar.gz --no-binary lightgbm)
    require_checksum("${archive}" ${release} source)
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${CMAKE_BINARY_DIR}")
    fetch_lightgbm(${release} lightgbm-${release}-*_${cpu}.whl
                   --platform manylinux_2_28_${cpu} --platform manylinux2014_${cpu})
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${folder}" PATTERNS lightgbm/lib)
  endif()
  require_checksum("${library}" ${release} ${cpu})

  set(target lightgbm-${release})
  add_library(${target} SHARED IMPORTED)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${library}" IMPORTED_SONAME lib_lightgbm.so)
  string(REPLACE "." "" digits ${release})
  target_compile_definitions(${target} INTERFACE LIGHTGBM_RELEASE=${digits} USE_SOCKET)
  if(cpu STREQUAL "x86_64")
    target_compile_definitions(${target} INTERFACE MM_MALLOC MM_PREFETCH)
  endif()
  foreach(headers include src external_libs/fmt/include external_libs/fast_double_parser/include)
    target_include_directories(${target} INTERFACE "${folder}/${headers}")
  endforeach()
endforeach()

# LightGBM's Arm wheels have libstdc++'s older std::string, and strings cross between us.
if(cpu STREQUAL "aarch64")
  add_compile_definitions(_GLIBCXX_USE_CXX11_ABI=0)
endif()
