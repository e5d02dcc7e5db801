# Installs what a command of ./dev needs, and builds.

die() {
  echo "dev: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Each argument is `debian-package:probe`, where the probe is a program, a header or a full path.
need() {
  local entry probe missing=()
  for entry; do
    probe=${entry##*:}
    if [[ $probe == /* ]]; then
      [[ -e $probe ]] && continue
    elif [[ $probe == *.h* ]]; then
      "${CXX:-c++}" -E -x c++ - <<<"#if !__has_include(<$probe>)"$'\n#error\n#endif' &>/dev/null && continue
    else
      command -v "$probe" >/dev/null && continue
    fi
    missing+=("${entry%:*}")
  done
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || die "please install what Debian calls: ${missing[*]}"
  echo "dev: installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  installed=yes
}

# Makes the conda-forge environment `$1`, of the packages that follow, unless it is there.
need_environment() {
  local prefix=$environments/$1
  shift
  [[ -e $prefix/.complete ]] && return
  command -v micromamba >/dev/null || die "please install micromamba, which fetches: $*"
  echo "dev: installing $* into $prefix" >&2
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2
  touch "$prefix/.complete"
}

# The arguments are further needs.
configure() {
  need g++:"${CXX:-c++}" meson:meson ninja-build:ninja pkg-config:pkg-config
  need libhwy-dev:hwy/highway.h libboost-dev:boost/hana.hpp libstb-dev:stb/stb_image.h \
    libfftw3-dev:fftw3.h libzip-dev:zip.h nlohmann-json3-dev:nlohmann/json.hpp python3:python3 "$@"
  # Boost.Test's headers come without its library, so only the package manager can tell.
  if command -v dpkg >/dev/null && ! dpkg -s libboost-test-dev &>/dev/null; then
    need libboost-test-dev:libboost-test-dev
  fi
  if [[ ! -e $build/build.ninja ]]; then
    meson setup "$build" "$root" -Dwerror=true -D{tests,examples,fft,npz,safetensors}=enabled >&2
  elif [[ ${installed:-} ]]; then
    meson setup --reconfigure "$build" "$root" >&2
  fi
}

compile() {
  # A compiler can take 2 GB here, and Ninja would start two more than there are cores.
  [[ $(ninja -C "$build" -n "$@") == *"no work to do"* ]] || ninja -C "$build" -j "$JOBS" "$@" >&2
}

need_libcxx() {
  need clang-19:clang++-19 libc++-19-dev:/usr/lib/llvm-19/include/c++/v1/mdspan \
    libc++abi-19-dev:/usr/lib/llvm-19/lib/libc++abi.so
}

need_dlpack() { need_environment dlpack 'dlpack>=1' 'numpy>=2.1'; }
need_peer_headers() { need_environment headers eigen 'xtensor>=0.26' xsimd; }
need_archive_writers() { need_environment archives numpy safetensors ml_dtypes; }
need_jax() { need_environment jax jax 'jaxlib=*=cpu*'; }
need_scipy() { need_environment scipy scipy; }
# Without a version, the solver may pick an old one.
need_torch() { need_environment torch 'pytorch-cpu>=2.13' numpy; }

# Builds the targets that follow `--` in `build/$1`, a build with the Meson options before it.
variant() {
  local build=$build/$1 options=()
  shift
  while [[ $1 != -- ]]; do options+=("$1") && shift; done
  shift
  [[ -e $build/build.ninja ]] || meson setup "$build" "$root" -Dwerror=true -Dtests=enabled \
    -Dexamples=disabled -Dopenmp=enabled "${options[@]}" >/dev/null
  compile "$@"
}

clang_runtime=/usr/lib/llvm-19/lib/clang/19/lib/linux

use_clang() {
  configure clang-19:clang++-19 libomp-19-dev:/usr/lib/llvm-19/lib/libomp.so \
    libclang-rt-19-dev:$clang_runtime
  export CXX=clang++-19
}
