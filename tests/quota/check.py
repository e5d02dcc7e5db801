"""Checks that the default thread count follows a CPU quota. A process reads that only once."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROBE = Path(sys.argv[1]).resolve()
SKIPPED = 77


def threads(quota: str, **variables: str) -> int:
    inherited = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    with tempfile.TemporaryDirectory() as root:
        for name, text in {"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": quota}.items():
            Path(root, name).parent.mkdir(parents=True)
            Path(root, name).write_text(text + "\n")
        return int(subprocess.check_output(PROBE, cwd=root, env=inherited | variables))


cores = len(os.sched_getaffinity(0))
if cores == 1 or threads("max 100", OMP_NUM_THREADS="2") == 1:
    print("one core, or no OpenMP")
    sys.exit(SKIPPED)

for quota, variables, expected in [
    ("max 100", {}, cores),
    ("100 100", {}, 1),
    ("50 100", {}, 1),
    ("150 100", {}, 2),
    (f"{cores + 1} 1", {}, cores),
    ("100 100", {"OMP_NUM_THREADS": str(cores)}, cores),
    ("100 100", {"OMP_NUM_THREADS": str(cores + 1)}, cores + 1),
]:
    if (found := threads(quota, **variables)) != expected:
        sys.exit(f"a quota of {quota} with {variables} gives {found} threads, not {expected}")
