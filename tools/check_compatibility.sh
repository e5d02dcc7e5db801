# The part of ./dev check that holds the present tree to the programs of earlier releases.

part_compatibility() {
  local version tree
  for version in $(released_versions); do
    if ! has_release "$version"; then
      echo "compatibility with $version: skipped, as this clone lacks its commit"
      continue
    fi
    need_every_header
    need libmpich-dev:mpicxx.mpich
    compile libpleat.a
    unpack_release "$version"
    tree=$build/releases/$version
    python3 "$root/tests/compatibility/check.py" "$tree" "$build/libpleat.a" "$build/checks/compatibility-$version"
    compile_manual_of "$tree"
    echo "compatibility with $version: its examples, tutorial and manual pass"
  done
}
