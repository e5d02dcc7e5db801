# The parts of ./dev check for the flags, compilers and headers that a program may bring.
# COMPILERS and LEVELS narrow them.

user_compilers=${COMPILERS:-g++ clang++-19}
user_programs=$root/tests/toolchains

prepare_user_builds() {
  configure clang-19:clang++-19
  compile libpleat.a
  mkdir -p "$build/checks"
  cd "$build/checks"
}

# Runs the compiler `$1` as a program's build would.
compile_as_user() {
  # shellcheck disable=SC2046
  "$1" -std=c++20 -Wall -Wextra -Werror -I"$root/include" $(pkg-config --cflags libhwy) "${@:2}"
}

# Links the program `$1` from the objects that follow.
link_as_user() {
  # shellcheck disable=SC2046
  c++ -o "$@" "$build/libpleat.a" -fopenmp $(pkg-config --libs libhwy libhwy-contrib)
}

part_fast_math() {
  local compiler
  prepare_user_builds
  compile_as_user c++ -O1 -c "$user_programs/compare_results.cpp" -o compare.o
  for compiler in $user_compilers; do
    compile_as_user "$compiler" -O2 -c "$user_programs/results.cpp" -o strict.o
    # Intrinsics that were read before pleat keep the program's flags.
    compile_as_user "$compiler" -O2 -ffast-math -include immintrin.h -c "$user_programs/results.cpp" -o lax.o
    objcopy --localize-symbol=evaluate_all lax.o bystander.o
    link_as_user strict compare.o strict.o
    link_as_user lax compare.o lax.o
    link_as_user mixed compare.o bystander.o strict.o
    ./strict write results
    ./lax finite results
    ./mixed all results
    echo "$compiler: the same bits"
  done
}

check_type_pairs() {
  local name=type-pairs-$1$2-$3
  compile_as_user "$1" "$2" -DPLEAT_FIRST_TYPE="$3" -c "$user_programs/type_pairs.cpp" -o "$name.o" &&
    link_as_user "$name" "$name.o" && "./$name" && rm "$name" "$name.o"
}

part_type_pairs() {
  local compiler level
  prepare_user_builds
  export root build user_programs
  export -f compile_as_user link_as_user check_type_pairs
  for compiler in $user_compilers; do
    for level in ${LEVELS:--O1 -O2 -O3}; do
      seq 0 14 | xargs -n 1 -P "$JOBS" bash -c 'check_type_pairs "$@"' - "$compiler" "$level"
      echo "$compiler $level: all pairs are right"
    done
  done
}

part_march() {
  local compiler choice
  prepare_user_builds
  for compiler in $user_compilers; do
    for choice in x86-64-v3:AVX2 haswell:AVX2 x86-64-v4:AVX3; do
      compile_as_user "$compiler" -O2 -march="${choice%:*}" -c "$user_programs/inlined.cpp" -o inlined.o
      link_as_user inlined inlined.o
      if [[ $choice == *AVX3 ]] && ! grep -q avx512vl /proc/cpuinfo; then
        echo "$compiler -march=$choice: compiled, but this CPU cannot run it"
      else
        ./inlined "${choice#*:}" >/dev/null || die "$compiler -march=$choice inlines other code"
      fi
    done
  done
}

part_later_highway() {
  local first
  configure
  for first in pleat/pleat.hpp hwy/highway.h hwy/contrib/math/math-inl.h; do
    compile_as_user c++ -I"$user_programs/later_highway" -fsyntax-only -x c++ - \
      <<<"$(printf '#include <%s>\n' "${first/contrib*/highway.h}" "$first" pleat/pleat.hpp hwy/{highway.h,contrib/math/math-inl.h})"
  done
}

part_long_long() {
  configure
  need_libcxx
  sed -n 's|^[^#].*|#include "&"|p' "$root/src/sources.txt" | split -l 14 --filter='cat >$FILE.cpp' - "$build/long-long-"
  local unit
  for unit in "$build"/long-long-*.cpp "$user_programs/results.cpp"; do
    compile_as_user clang++-19 -stdlib=libc++ -include "$user_programs/long_long.h" -I"$root/src" -fsyntax-only "$unit"
  done
}

part_setups() {
  configure git:git
  need_environment meson meson
  "$root/tests/packaging/setups.sh"
  PATH=$environments/meson/bin:$PATH "$root/tests/packaging/setups.sh"
}
