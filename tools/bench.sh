# Installs and builds what a mode of ./dev bench needs, and runs it.

bench() {
  local words=" $* " version
  version=$(released_versions | tail -n 1)
  configure libbenchmark-dev:benchmark/benchmark.h python3:python3
  case $words in
    *" -h "* | *" --help "*) ;;
    *" --compile "*)
      need_release "$version"
      need_peer_headers
      ;;
    *" --cliffs "*) compile bench/pleat-cliffs ;;
    *" --planner "*)
      need_peer_headers
      compile bench/pleat-planner
      ;;
    *" --clang "*)
      compile bench/pleat-bench
      (use_clang && variant clang -- bench/pleat-bench)
      ;;
    *" --peers "*)
      need_torch
      need_jax
      need_peer_headers
      compile bench/pleat-bench
      ;;
    *) compile bench/pleat-bench ;;
  esac
  python3 "$root/bench/compare.py" --build "$build" --environments "$environments" \
    --release-tree "$build/releases/$version" "$@"
}
