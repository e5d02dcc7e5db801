#!/usr/bin/env bash
# What `meson setup` makes of unusual projects and systems. It builds no library, so it is quick.
source "$(dirname "$(realpath "$0")")/common.sh"
echo "Meson $(meson --version)"
lean=(-D{tests,examples,benchmarks}=disabled)

mkdir -p mixed/subprojects
ln -s "$work/origin" mixed/subprojects/pleat
cat >mixed/meson.build <<'END'
project('mixed', 'c', 'cpp', default_options: ['werror=true'])
pleat = subproject('pleat').get_variable('pleat_dep')
executable('with_c', 'plain.c', 'standard.cpp', cpp_args: '-DIS_LATER=0', dependencies: pleat)
has_name = meson.version().version_compare('>=1.1')
executable('later', 'standard.cpp', cpp_args: ['-DIS_LATER=1'] + (has_name ? [] : ['-std=c++23']),
  override_options: has_name ? ['cpp_std=c++23'] : [], dependencies: pleat)
END
echo 'int class;' >mixed/plain.c
echo 'static_assert(IS_LATER ? __cplusplus > 202002L : __cplusplus == 202002L);' >mixed/standard.cpp

# The optimization and debugging flags of pleat's own sources, in the build `$1`.
flags_of_library() {
  grep -m1 '"command".*libpleat\.a\.p' "$1/compile_commands.json" | grep -oE ' -(O[0-3]|g)\b' | tr -d '\n'
}

for standard in none c++17; do
  silently meson setup "build-$standard" mixed --buildtype=debug -Dcpp_std=$standard
  silently ninja -C "build-$standard" -j "$jobs" with_c.p/{plain.c,standard.cpp}.o later.p/standard.cpp.o
done
echo "C files and a later standard are respected"

silently meson setup build-quick mixed --buildtype=debug -Dpleat:always_optimize=true
[[ $(flags_of_library build-quick) == " -O2"* ]] || fail "always_optimize gives the library$(flags_of_library build-quick)"
silently meson setup build-stepping mixed --buildtype=debug -Dpleat:{optimization=0,debug=true}
[[ $(flags_of_library build-stepping) == " -O0 -g" ]] || fail "the options for stepping give$(flags_of_library build-stepping)"
echo "a debug build is as the manual says"

mkdir -p boost/{include,lib}
ln -s /usr/include/boost boost/include
ln -s "/usr/lib/$(c++ -print-multiarch)"/libboost_unit_test_framework.so* boost/lib
BOOST_ROOT=$work/boost silently meson setup build-boost origin "${lean[@]}"
[[ $(pkg-config --cflags build-boost/meson-private/pleat.pc) == *"-I$work/boost/include"* ]] ||
  fail "pleat.pc does not name a Boost outside the system's paths"
echo "pleat.pc names Boost"

# The system's headers, less Highway's contrib/.
mkdir include
ln -s /usr/include/* include
rm include/hwy
cp -rs /usr/include/hwy include
rm -r include/hwy/contrib
paths=$(c++ -E -v -xc++ /dev/null 2>&1 | sed -n "s|^ /usr/include$| $work/include|; s|^ \(/[^ ]*\)$|-isystem \1|p" | xargs)
! CXXFLAGS="-nostdinc $paths" meson setup build-bare origin "${lean[@]}" >log 2>&1 ||
  fail "a Highway without contrib/ passes"
grep -q "needs Highway's contrib" log || fail "a Highway without contrib/ gives: $(tail -n 3 log)"
echo "a Highway without contrib/ is named"
