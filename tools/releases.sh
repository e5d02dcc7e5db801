# Earlier releases, taken from git. releases.txt has a version and its commit on each line, oldest first.

released_versions() { cut -d' ' -f1 "$root/tools/releases.txt"; }

commit_of_release() { awk -v version="$1" '$1 == version { print $2 }' "$root/tools/releases.txt"; }

# A shallow clone or an archive lacks it.
has_release() { git -C "$root" cat-file -e "$(commit_of_release "$1")^{commit}" 2>/dev/null; }

# Puts the files of the release `$1` in `build/releases/$1`, unless they are there.
unpack_release() {
  local tree=$build/releases/$1
  [[ -e $tree/.complete ]] && return
  mkdir -p "$tree"
  git -C "$root" archive "$(commit_of_release "$1")" | tar -C "$tree" -x
  touch "$tree/.complete"
}

need_release() {
  has_release "$1" || die "this clone lacks the commit of the release $1"
  unpack_release "$1"
}
