#!/usr/bin/env bash
# Runs the MPI example, the argument, on 1, 2 and 4 local ranks. It compares with one process itself.
set -euo pipefail
for ranks in 1 2 4; do
  output=$(OMP_NUM_THREADS=1 timeout 120 mpiexec.mpich -n "$ranks" "$1")
  echo "$output"
  grep -q "^stencil on $ranks ranks, halo 2 before and 1 after" <<<"$output"
  grep -q "^overlap-add on $ranks ranks, halo 3 before and 0 after" <<<"$output"
done
