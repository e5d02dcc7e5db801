#!/usr/bin/env bash
# Builds and installs pleat from its `meson dist` archive, and finds it in every supported way.
source "$(dirname "$(realpath "$0")")/common.sh"

options=(--buildtype=plain --libdir=lib -Dtests=disabled -Dexamples=disabled -Dbenchmarks=disabled)
silently meson setup dist origin "${options[@]}"
silently meson dist -C dist --no-tests
tar -xf dist/meson-dist/pleat-*.tar.xz
source=$(echo pleat-*/)
version=$(basename "${source#pleat-}")

cp -r user vendored
mkdir vendored/subprojects
cp -r "$source" vendored/subprojects/pleat
silently meson setup vendored/build vendored --force-fallback-for=pleat
grep -q "Dependency pleat found: YES $version (overridden)" log || fail "the archive is no subproject"

silently meson setup build "$source" "${options[@]}" --prefix="$work/both" -Ddefault_library=both
silently meson compile -C build -j "$jobs"
silently meson install -C build

# The static library alone has other package files. These come from their own configuration, and
# the archives from the build above, which saves compiling it again.
silently meson setup build-static "$source" "${options[@]}" --prefix="$work/static"
cp build/libpleat*.a build-static
silently meson install -C build-static --no-rebuild
rm -rf origin dist build build-static "$source"

flags() { PKG_CONFIG_PATH=$work/$1/lib/pkgconfig pkg-config "${@:2}" pleat; }
[[ $(flags both --modversion) == "$version" ]] || fail "pleat.pc has another version than $version"
[[ $(flags static --cflags) != *openmp* ]] || fail "pleat.pc turns on OpenMP in the user's code"
[[ $(flags static --static --libs) != *@(fftw|zip)* ]] || fail "pleat.pc needs what only a part does"
parts=(pleat-fft pleat-npz pleat-safetensors)
# shellcheck disable=SC2046
{
  compiler=${CXX:-c++}
  silently "$compiler" -std=c++20 -c user/main.cpp $(flags both --cflags)
  silently "$compiler" main.o -o program $(flags both --libs) -Wl,-rpath,"$work/both/lib"
  expect_working pkg-config shared ./program
  silently "$compiler" main.o -o program $(flags both --static --libs | sed s/-lpleat/-l:libpleat.a/)
  expect_working 'pkg-config --static' static ./program
  silently "$compiler" main.o -o program $(flags static --libs)
  expect_working pkg-config static ./program

  silently "$compiler" -std=c++20 -c user/parts.cpp $(flags both --cflags)
  for prefix in both static; do
    silently "$compiler" parts.o -o program $(flags $prefix --libs "${parts[@]}") -Wl,-rpath,"$work/both/lib"
    expect_parts "pkg-config in the prefix '$prefix'" ./program
  done
}

PKG_CONFIG_PATH=$work/static/lib/pkgconfig silently meson setup by-meson user --buildtype=plain -Dcpp_std=c++20
silently meson compile -C by-meson
expect_working "Meson's dependency()" static by-meson/user
expect_parts "Meson's dependency()" by-meson/parts

with_cmake() {
  silently cmake -S user -B by-cmake -G Ninja -DVERSION="$version" -Upleat_DIR \
    -DCMAKE_PREFIX_PATH="$work/moved/$1" "${@:3}"
  silently cmake --build by-cmake
  expect_working "find_package in the prefix '$1'" "$2" by-cmake/user
  expect_parts find_package by-cmake/parts
}
mkdir moved
mv both static moved
with_cmake both shared
with_cmake both static -Dpleat_USE_STATIC_LIBS=ON
with_cmake static static -Upleat_USE_STATIC_LIBS
