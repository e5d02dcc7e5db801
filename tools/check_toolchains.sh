# The parts of ./dev check for other compilers, flags and processors.

# Runs the core `$1`, under `EMULATOR` if that is set. QEMU 7 itself aborts where the child of a
# threaded process starts a thread.
run_built_core() {
  ${EMULATOR:-} "$1/tests/pleat-core-tests" --report_level=short \
    ${EMULATOR:+'--run_test=!process/a_child_of_fork_evaluates_on_threads'}
}

# Builds the core of the suite as the variant `$1`, with the Meson options that follow, and runs it.
run_core() {
  variant "$@" -- tests/pleat-core-tests
  run_built_core "$build/$1"
}

part_unoptimized() {
  configure
  run_core unoptimized -Doptimization=0 -Dopenmp=disabled
}

part_clang() {
  use_clang
  run_core clang-core
}

part_native() {
  configure
  CXXFLAGS=-march=native run_core native
}

part_static_dispatch() {
  configure
  CXXFLAGS=-march=native run_core static -Dstatic_dispatch=true
}

part_newest() {
  configure
  need_environment newest gxx_linux-64 libhwy libboost-devel
  local prefix=$environments/newest
  CXX=$prefix/bin/x86_64-conda-linux-gnu-g++ BOOST_ROOT=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig \
    LDFLAGS=-Wl,-rpath,$prefix/lib run_core newest -Dfft=disabled
}

part_nehalem() {
  configure qemu-user:qemu-x86_64
  compile tests/pleat-core-tests
  EMULATOR='qemu-x86_64 -cpu Nehalem' run_built_core "$build"
}

need_aarch64() {
  local libraries=/usr/lib/aarch64-linux-gnu
  [[ -e $libraries/libhwy.so ]] || as_root dpkg --add-architecture arm64
  configure qemu-user:qemu-aarch64 g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ libhwy-dev:arm64:$libraries/libhwy.so \
    libboost-test1.74-dev:arm64:$libraries/libboost_unit_test_framework.so
}

part_aarch64() {
  need_aarch64
  EMULATOR=qemu-aarch64 run_core aarch64 --cross-file "$root/tests/aarch64.ini"
}

part_sve() {
  need_aarch64
  EMULATOR='qemu-aarch64 -cpu max' run_core sve --cross-file "$root/tests/aarch64.ini" -Dcpp_args=-mcpu=neoverse-v1
}
