#!/usr/bin/env bash
# Builds and runs a program that has pleat as a Meson subproject.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here/meson.build" "$here/main.cpp" "$work"
mkdir "$work/subprojects"
ln -s "$here/../.." "$work/subprojects/pleat"
cd "$work"
meson setup build --buildtype=plain | tee setup.log
if grep -iE 'unit_test_framework|stb|benchmark' setup.log; then exit 1; fi
meson compile -C build
build/user
