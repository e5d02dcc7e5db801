#!/usr/bin/env bash
# Prints arrays with the installed pretty-printers. The argument is a build directory.
built=$(realpath "$1")
source "$(dirname "$(realpath "$0")")/common.sh"
install_built "$built"

program=$checkout/tests/packaging/debugged.cpp
# shellcheck disable=SC2046
silently "${CXX:-c++}" -std=c++20 -g "$program" -o program $(pkg-config --cflags --libs pleat)
mapfile -t names < <(sed -nE '/\/\/ => /s/^[^=(;]* (\w+)( =|\(|;).*/\1/p' "$program")
((${#names[@]} >= 10)) || fail "found only the variables ${names[*]}"
silently gdb -batch -nx -iex 'set debuginfod enabled off' -ex "source $(pkg-config --variable=gdb_printers pleat)" \
  -ex 'break stop_here' -ex run -ex up "${names[@]/#/--eval-command=print }" ./program
diff <(sed -n 's|.*// => ||p' "$program") <(sed -nE 's/^\$[0-9]+ = //p' log) || fail "gdb printed: $(<log)"
echo "gdb shows ${#names[@]} arrays"
