# Installs and builds what a mode of ./dev bench needs, and runs it.

need_specialists() { need_environment specialists py-opencv bottleneck; }

need_job_peers() {
  need_torch
  need_scipy
  need_specialists
}

need_pipeline_peers() {
  need_torch
  need_jax
  need_specialists
  /usr/bin/python3 -c 'import halide, numpy' 2>/dev/null ||
    need python3-halide:python3-halide python3-numpy:python3-numpy
}

build_release_bench() {
  need_release "$1"
  local tree=$build/releases/$1
  local build=$tree/build
  [[ -e $build/build.ninja ]] || meson setup "$build" "$tree" -Dtests=disabled -Dexamples=disabled >&2
  compile bench/pleat-bench
}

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
    *" --release "*)
      compile bench/pleat-bench
      build_release_bench "$version"
      ;;
    # compare.py builds these, as it knows which files hold the chosen rows.
    *" --pipelines "*) [[ $words != *" --peers "* ]] || need_pipeline_peers ;;
    *" --known-cliffs "*) [[ $words != *" --peers "* ]] || need_torch ;;
    *" --assorted "*) [[ $words != *" --peers "* ]] || need_jax ;;
    *" --layers "*)
      need_torch
      compile bench/programs/layers
      ;;
    *" --jobs "*) [[ $words != *" --peers "* ]] || need_job_peers ;;
    *" --random-programs "*) compile bench/pleat-random-programs ;;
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
