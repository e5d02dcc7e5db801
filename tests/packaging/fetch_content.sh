#!/usr/bin/env bash
# pleat inside a CMake project, by FetchContent and by add_subdirectory. Meson may not run.
source "$(dirname "$(realpath "$0")")/common.sh"

mkdir bin
printf '#!/bin/sh\nexit 1\n' >bin/meson
chmod +x bin/meson
PATH=$work/bin:$PATH

cp user/*.cpp user/fetching
silently cmake -S user/fetching -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DPLEAT_ALWAYS_OPTIMIZE=ON \
  -DPLEAT_URL="file://$work/origin" \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
silently cmake --build build -j "$jobs"
expect_working FetchContent static build/user
expect_parts FetchContent build/parts
grep -q -- '-O2.*pleat.dir' build/compile_commands.json || fail "a debug build does not optimize the library"

# Here pkg-config finds nothing, as on a machine without what the parts need.
mkdir vendoring
cp -r origin vendoring/pleat
cat >vendoring/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(user CXX)
add_subdirectory(pleat)
add_executable(user ../user/main.cpp)
target_link_libraries(user PRIVATE pleat::pleat)
END
PKG_CONFIG_LIBDIR=$work/bin silently cmake -S vendoring -B bare -G Ninja -DPLEAT_ALWAYS_OPTIMIZE=OFF -DPLEAT_STATIC_DISPATCH=ON
grep -q 'pleat::npz is left out' log || fail "the part npz is offered without libzip"
silently cmake --build bare -j "$jobs"
expect_working add_subdirectory static bare/user
