# The parts of ./dev check under sanitizers. CASES is a Boost.Test filter that narrows them.

# A trace of each allocation would take most of the time; set this to nothing to see where memory came from.
export ASAN_OPTIONS=${ASAN_OPTIONS-malloc_context_size=0}

# The counters that guide the fuzzers cost little, so one build serves both.
sanitized() {
  (
    use_clang
    CXXFLAGS='-fno-sanitize-recover=all -fsanitize-coverage=inline-8bit-counters,pc-table' \
      variant sanitized -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 -- "$@"
  )
}

# Links `build/checks/$1` from the arguments that follow and the sanitized library.
link_sanitized() {
  mkdir -p "$build/checks"
  # shellcheck disable=SC2046
  clang++-19 -std=c++20 -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -I"$root/include" -I"$root/tests" \
    -o "$build/checks/$1" "${@:2}" "$build/sanitized/libpleat.a" -fopenmp -lboost_unit_test_framework \
    $(pkg-config --cflags --libs libhwy-contrib libhwy)
}

# Runs the program `$1`, less the cases that follow.
run_chosen() {
  local program=$1
  shift
  "$program" --report_level=short --run_test="${CASES:-*}" "${@/#/--run_test=!}"
}

part_asan() {
  sanitized tests/pleat-tests tests/interop/pleat-interop-tests
  "$build/sanitized/tests/interop/pleat-interop-tests" --report_level=short
  run_chosen "$build/sanitized/tests/pleat-tests"
}

# The tests' objects come from the ordinary build, which saves most of the time.
part_asan_library() {
  local objects=$build/tests/pleat-tests.p
  configure
  compile tests/pleat-tests tests/interop/pleat-interop-tests
  sanitized libpleat{,-fft,-npz,-safetensors}.a
  link_sanitized suite "$objects"/*.o "$build/tests/libreference.a" "$build/sanitized/libpleat-fft.a" -lfftw3{,f}
  link_sanitized interop "$build"/tests/interop/pleat-interop-tests.p/*.o \
    "$objects"/support_{allocations,main,testing}.cpp.o "$build/tests/libreference.a" \
    "$build"/sanitized/libpleat-{npz,safetensors}.a -lzip
  "$build/checks/interop" --report_level=short
  # These objects ask for a stack that is too small for ASan's frames.
  run_chosen "$build/checks/suite" 'faults/*small_stack'
}

part_tsan() {
  use_clang
  # The tests replace `operator new`, which clashes with TSan's static runtime.
  LDFLAGS="-shared-libsan -Wl,-rpath,$clang_runtime" variant tsan -Db_sanitize=thread -Db_lundef=false \
    -Doptimization=1 -Dstatic_dispatch=true -- tests/pleat-thread-tests
  # Archer, which comes with libomp, tells TSan of OpenMP's barriers. It allocates as it does so.
  OMP_TOOL_LIBRARIES=/usr/lib/llvm-19/lib/libarcher.so TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1 die_after_fork=0' \
    run_chosen "$build/tsan/tests/pleat-thread-tests" 'steering/*without_allocating'
}

part_fuzz() {
  local target jobs=() work=$build/checks
  local parts=(tests/pleat-tests.p/{programs_{arithmetic,chain,graph,moves,products,program,reductions,windows},support_{samples,testing}}.cpp.o
    tests/libreference.a)
  sanitized libpleat{,-npz,-safetensors}.a "${parts[@]}"
  link_sanitized fuzz-npy -fsanitize=fuzzer "$root/tests/fuzz/npy.cpp"
  link_sanitized fuzz-archives -fsanitize=fuzzer "$root/tests/fuzz/archives.cpp" \
    "$build"/sanitized/libpleat-{npz,safetensors}.a -lzip
  link_sanitized fuzz-expressions -fsanitize=fuzzer "$root/tests/fuzz/expressions.cpp" "${parts[@]/#/$build/sanitized/}"
  link_sanitized fuzz-programs -fsanitize=fuzzer "$root/tests/fuzz/programs.cpp" "${parts[@]/#/$build/sanitized/}"
  mkdir -p "$work"/corpus-{npy,archives,expressions,programs}
  cp "$root"/tests/interop/npy/* "$work/corpus-npy"
  cp "$root"/tests/interop/archives/* "$work/corpus-archives"
  # Inputs would otherwise grow so slowly that none reached the later steps of a chain.
  for target in npy archives expressions programs; do
    OMP_WAIT_POLICY=passive "$work/fuzz-$target" "$work/corpus-$target" -max_total_time="${FUZZ_SECONDS:-600}" \
      -timeout=60 -max_len=512 -len_control=0 -artifact_prefix="$work/$target-" &>"$work/fuzz-$target.log" &
    jobs+=($!)
  done
  trap 'tail -n 2 "$build"/checks/fuzz-*.log' EXIT
  for target in "${jobs[@]}"; do wait "$target"; done
}
