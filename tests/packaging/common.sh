# Sourced by the packaging tests. It enters a new directory outside the checkout, which holds a
# user's project in `user/` and, in `origin/`, a git repository of the files as they are now.
set -euo pipefail

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
jobs=${JOBS:-$(nproc)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cp -r "$checkout/tests/packaging/user" user
git init -q -b main origin
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
  tar -C "$checkout" --null --ignore-failed-read -T - -c | tar -C origin -x
git -C origin add -A
git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
  commit -q -m 'The tree under test'

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Shows a command's output only if it fails. The output stays in `log`.
silently() {
  "$@" >"$work/log" 2>&1 || {
    cat "$work/log" >&2
    fail "$*"
  }
}

# `expect_working WHAT static|shared PROGRAM`
expect_working() {
  local linked=static output
  [[ $(readelf -d "$3") != *libpleat.so* ]] || linked=shared
  [[ $linked == "$2" ]] || fail "$1 linked the $linked library, not the $2 one"
  output=$("$3")
  [[ $output == '[1, 2, 1, 2, 4, 2, 1, 2, 1] in 1 pass; exp(0) is 1; caught' ]] ||
    fail "$1 printed: $output"
  echo "$1, $2: works"
}

# `expect_parts WHAT PROGRAM`, for the program of `parts.cpp`.
expect_parts() {
  local output
  output=$("$2")
  [[ $output == '[0, 1] has the spectrum [ 1, -1]' ]] || fail "the optional parts by $1 printed: $output"
  echo "$1, with the optional parts: works"
}

# Installs the core in `prefix/`, with the libpleat.a of the build directory `$1`.
install_built() {
  silently meson setup build origin --prefix="$work/prefix" --libdir=lib --auto-features=disabled -Dopenmp=enabled
  cp "$1/libpleat.a" build
  silently meson install -C build --no-rebuild
  export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig
}
