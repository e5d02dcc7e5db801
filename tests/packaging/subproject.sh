#!/usr/bin/env bash
# pleat as a Meson subproject, fetched by a wrap-git. The argument is `static` or `shared`.
source "$(dirname "$(realpath "$0")")/common.sh"

mkdir user/subprojects
cat >user/subprojects/pleat.wrap <<END
[wrap-git]
url = file://$work/origin
revision = main

[provide]
dependency_names = pleat, pleat-fft, pleat-npz, pleat-safetensors
END
options=(--buildtype=plain --force-fallback-for=pleat)
# Static is the default.
[[ $1 == static ]] || options+=(-Dpleat:default_library="$1")
silently meson setup build user "${options[@]}"
! grep -iE 'dependency.*(unit_test_framework|stb|benchmark|mpich)' log ||
  fail "the subproject looks for what only tests need"
silently meson compile -C build -j "$jobs"
expect_working wrap-git "$1" build/user
expect_parts wrap-git build/parts

silently meson install -C build --destdir "$work/installed"
mkdir -p installed
[[ -z $(find installed -name '*.hpp' -o -name '*.a' -o -name '*.pc') ]] ||
  fail "installing the user's project installs pleat's development files"
