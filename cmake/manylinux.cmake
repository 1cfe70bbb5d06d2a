# The toolchain of `make wheel`, which fetches it: g++ 12 against glibc 2.28.
set(toolchain "${CMAKE_CURRENT_LIST_DIR}/../build/manylinux")
set(CMAKE_CXX_COMPILER "${toolchain}/compiler/bin/x86_64-conda-linux-gnu-g++")

# Strings and exceptions cross between LightGBM and us, so we must share the system's libstdc++. We link against
# the oldest that manylinux_2_28 allows, and the few functions that it lacks become private parts of our library.
set(CMAKE_CXX_STANDARD_LIBRARIES "${toolchain}/runtime/lib/libstdc++.so.6 -l:libstdc++.a")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Wl,--exclude-libs,libstdc++.a")
