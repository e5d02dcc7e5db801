# The parts of ./dev check for packaging, and for other libraries.

# Builds `tests/interop/$1.cpp` as `build/checks/$1`, with the flags that follow.
build_check() {
  mkdir -p "$build/checks"
  # shellcheck disable=SC2046
  "${CXX:-c++}" -std=c++20 -Wall -Wextra -Werror -I"$root/include" -I"$root/tests" \
    "$root/tests/interop/$1.cpp" -o "$build/checks/$1" "${@:2}" $(pkg-config --cflags --libs libhwy-contrib libhwy)
}

# The same for a file of Boost.Test cases.
build_cases() {
  compile libpleat.a tests/interop/libsupport.a
  build_check "$@" "$build/tests/interop/libsupport.a" "$build/libpleat.a" -fopenmp \
    -lboost_unit_test_framework
}

run_cases() {
  build_cases "$@"
  "$build/checks/$1" --report_level=short
}

# Sends arrays to the module `$2` of the environment `$1`, and back.
round_trip() {
  configure
  need_dlpack
  compile libpleat.a
  build_check bridge -shared -fPIC -isystem "$environments/dlpack/include" "$build/libpleat.a" -fopenmp
  "$environments/$1/bin/python" "$root/tests/interop/round_trip.py" "$build/checks/bridge" "$2"
}

need_every_header() {
  configure python3:python3 libeigen3-dev:/usr/include/eigen3 libdlpack-dev:dlpack/dlpack.h \
    libmpich-dev:mpicxx.mpich
  need_libcxx
}

check_headers_for() {
  need_every_header
  python3 "$root/tests/packaging/headers.py" "$@"
}

part_headers() { check_headers_for alone misuse; }
part_warnings() { check_headers_for warnings macros; }

part_neighbours() {
  need libx11-dev:X11/Xlib.h libncurses-dev:term.h
  check_headers_for neighbours
}

# Compiles the manual of the tree `$1` against the present headers.
compile_manual_of() {
  python3 "$1/tests/manual.py" --all clang++-19 -stdlib=libc++ -I"$root/include" \
    -isystem /usr/include/eigen3 -isystem "$(pkg-config --variable=includedir mpich)"
}

part_manual() {
  need_every_header
  compile_manual_of "$root"
}

part_subproject() {
  configure git:git
  "$root/tests/packaging/subproject.sh" static
  "$root/tests/packaging/subproject.sh" shared
}

part_cmake() {
  configure git:git cmake:cmake
  "$root/tests/packaging/fetch_content.sh"
}

part_install() {
  configure git:git cmake:cmake xz-utils:xz
  "$root/tests/packaging/install.sh"
}

part_precompiled() {
  configure git:git clang-19:clang++-19
  compile libpleat.a
  "$root/tests/packaging/precompiled.sh" "$build"
}

part_debug() {
  configure clang-19:clang++-19
  compile libpleat.a
  python3 "$root/tests/packaging/debug_speed.py" "$build/libpleat.a"
}

part_debugger() {
  configure git:git gdb:gdb
  compile libpleat.a
  "$root/tests/packaging/debugger.sh" "$build"
}

part_eigen() {
  configure libeigen3-dev:/usr/include/eigen3
  need_peer_headers
  run_cases eigen -isystem /usr/include/eigen3
  run_cases eigen -isystem "$environments/headers/include/eigen3"
}

part_mdspan() {
  configure
  need_libcxx
  # libc++ needs a library of its own. Its debug mode checks the preconditions of each layout.
  local build=$build/libc++ flags=(-stdlib=libc++ -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG)
  export CXX=clang++-19
  [[ -e $build/build.ninja ]] || CXXFLAGS=${flags[*]} meson setup "$build" "$root" --buildtype=plain \
    -Dwerror=true -Dstatic_dispatch=true -D{openmp,tests,examples,benchmarks}=disabled >&2
  compile libpleat.a
  build_check mdspan -std=c++23 -Wpedantic -Wconversion "${flags[@]}" -DPLEAT_STATIC_DISPATCH "$build/libpleat.a"
  "$build/checks/mdspan"
}

part_dlpack() {
  configure libdlpack-dev:dlpack/dlpack.h
  need_dlpack
  run_cases dlpack
  run_cases dlpack -isystem "$environments/dlpack/include"
}

part_numpy() { round_trip dlpack numpy; }

part_archives() {
  configure
  need_archive_writers
  compile libpleat{,-npz,-safetensors}.a
  build_check copy_archive "$build"/libpleat{-npz,-safetensors,}.a -lzip -fopenmp
  "$environments/archives/bin/python" "$root/tests/interop/archive_round_trip.py" "$build/checks/copy_archive"
}

part_torch() {
  need_torch
  round_trip torch torch
}

part_mpi() {
  configure libmpich-dev:mpicxx.mpich
  # MPI may have been installed since the build was set up.
  [[ $(ninja -C "$build" -t targets all) == *examples/distributed:* ]] ||
    meson setup --reconfigure "$build" "$root" >&2
  compile examples/distributed
  "$root/tests/interop/distributed.sh" "$build/examples/distributed"
  build_cases mpi -isystem "$(pkg-config --variable=includedir mpich)" -lmpich
  "$root/tests/interop/distributed.sh" "$build/checks/mpi" --report_level=no
}
