#!/usr/bin/env bash
# Runs the manual's recipes for a precompiled header. The argument is a build directory.
built=$(realpath "$1")
source "$(dirname "$(realpath "$0")")/common.sh"
install_built "$built"

# GCC's false alarm needs the optimizer. The user's project makes each warning an error, that of an
# unusable header too.
silently meson setup by-meson user -Doptimization=2 -Ddebug=false -Dcpp_std=c++20
silently meson compile -C by-meson -j "$jobs" quick
[[ -n $(find by-meson -name 'precompiled.hpp.[gp]ch') ]] || fail "Meson precompiled no header"
expect_working cpp_pch static by-meson/quick

# Prints the shell block of the manual that precompiles with the compiler `$1`.
recipe_for() {
  awk -v start="$1 " '
    /^```/ { if (found) { printf "%s", block; exit } block = ""; next }
    { block = block $0 "\n" }
    index($0, start) == 1 && /c\+\+-header/ { found = 1 }' "$checkout/docs/installing.md"
}

# The manual's `clang++` is one that pleat supports.
mkdir bin
ln -s "$(command -v clang++-19)" bin/clang++
PATH=$work/bin:$PATH

for compiler in g++ clang++; do
  recipe=$(recipe_for $compiler)
  [[ $recipe ]] || fail "the manual has no recipe for $compiler"
  cp -r user "by-$compiler"
  silently env -C "by-$compiler" bash -ec "$recipe"
  [[ ! -s log ]] || fail "the recipe for $compiler warns: $(<log)"
  expect_working "a header precompiled by $compiler" static "by-$compiler/a.out"
done
