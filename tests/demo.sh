#!/usr/bin/env bash
# Runs the demo, whose path is the argument, as a user would.
set -euo pipefail
denoise=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$denoise" >report
grep -q '^step by step' report
awk '/^PSNR/ { found = 1; if ($(NF - 1) <= $(NF - 4)) exit 1 } END { if (!found) exit 1 }' report
"$denoise" denoised.png again.png >/dev/null
test -s again.png

refuses() {
  local words=$1
  shift
  if "$denoise" "$@" >/dev/null 2>message; then exit 1; fi
  test "$(wc -l <message)" = 1
  grep -q "$words" message
}
head -c 2000 denoised.png >cut.png
cp again.png kept.png
refuses 'No such file' missing.png again.png
refuses 'not a PNG or JPEG' report again.png
refuses 'damaged' cut.png again.png
refuses 'cannot write' denoised.png missing/out.png
cmp again.png kept.png
