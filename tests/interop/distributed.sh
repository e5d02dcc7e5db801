#!/usr/bin/env bash
# Runs the command in the arguments on 1 to 4 local ranks. A hang fails too.
set -euo pipefail
for ranks in 1 2 3 4; do
  echo "on $ranks ranks:"
  OMP_NUM_THREADS=1 timeout 600 mpiexec.mpich -n "$ranks" "$@"
done
