# Formatting and style.

tidy() {
  local output flags=(-std=c++20 -Wall -Wextra -Iinclude -Isrc -Itests -Ibench -isystem /usr/include/stb
    -isystem "$environments/headers/include" -isystem "$environments/headers/include/eigen3"
    -isystem "$environments/dlpack/include" -DCASE=0 -DPLEAT_ORACLE_DIRECTORY='""'
    -DPLEAT_NPY_DIRECTORY='""' -DBOOST_TEST_ALTERNATIVE_INIT_API)
  case $1 in
    examples/planner/*) flags+=(-Iexamples/planner) ;;
    tests/interop/mdspan.cpp) flags+=(-std=c++23 -stdlib=libc++) ;;
    examples/distributed.cpp | tests/interop/mpi.cpp) flags+=(-isystem "$(pkg-config --variable=includedir mpich)") ;;
  esac
  # The library's own sources cover every target; one is enough for the rest, and much quicker.
  if [[ $1 == *-unity* ]]; then flags+=(-DPLEAT_VQSORT); else flags+=(-DPLEAT_STATIC_DISPATCH); fi
  output=$(clang-tidy-19 --quiet "$1" -- "${flags[@]}" 2>&1) || {
    echo "$output"
    return 1
  }
}

lint() {
  configure clang-format-19:clang-format-19 clang-tidy-19:clang-tidy-19 libbenchmark-dev:benchmark/benchmark.h \
    libmpich-dev:mpicxx.mpich
  need_environment lint ruff mypy
  cd "$root"
  local tools=$environments/lint/bin sources
  mapfile -t sources < <(find include src tests examples bench -name '*.[ch]pp' -o -name '*.inl')
  if [[ ${1:-} == --fix ]]; then
    clang-format-19 -i "${sources[@]}"
    "$tools/ruff" format -q .
  fi
  clang-format-19 --dry-run --Werror "${sources[@]}"
  "$tools/ruff" format --check -q .
  "$tools/ruff" check -q .
  "$tools/mypy" bench
  need_peer_headers
  need_dlpack
  need_libcxx
  export -f tidy
  export environments
  # The library is read in the units that it is built in, which takes a third of the time.
  printf '%s\n' "$build"/libpleat*.p/*-unity*.cpp "${sources[@]}" | grep '\.cpp$' | grep -v ^src/ |
    xargs -P "$JOBS" -n 1 bash -c 'tidy "$1"' -
}
