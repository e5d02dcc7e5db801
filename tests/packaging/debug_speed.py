"""Times the manual's recipes for a debug build against -O2. The argument is a libpleat.a."""

import math
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent.parent
MOST_SLOWDOWN = 5


def highway(option: str) -> list[str]:
    return subprocess.check_output(
        ["pkg-config", option, "libhwy-contrib", "libhwy"], text=True
    ).split()


def measure(work: Path, command: list[str]) -> list[tuple[float, float]]:
    """Gives the time and the checksum of each loop."""
    flags = ["-std=c++20", "-g", "-Wall", "-Werror", f"-I{ROOT}/include", *highway("--cflags")]
    source = Path(__file__).with_name("timed.cpp")
    subprocess.run([*command, *flags, "-c", source, "-o", work / "timed.o"], check=True)
    libraries = [sys.argv[1], "-fopenmp", *highway("--libs")]
    subprocess.run(["c++", work / "timed.o", *libraries, "-o", work / "timed"], check=True)
    output = subprocess.check_output(work / "timed", env=os.environ | {"OMP_NUM_THREADS": "1"})
    return [(float(time), float(total)) for time, total in map(bytes.split, output.splitlines())]


def slowdowns(work: Path, command: list[str], best: list[tuple[float, float]]) -> list[float]:
    pairs = list(zip(measure(work, command), best, strict=True))
    assert all(math.isclose(ours[1], theirs[1], rel_tol=1e-5) for ours, theirs in pairs), pairs
    ratios = [ours[0] / theirs[0] for ours, theirs in pairs]
    print(*command[:3], "takes", ", ".join(f"{ratio:.1f}x" for ratio in ratios), "the time of -O2")
    return ratios


manual = (ROOT / "docs/installing.md").read_text()
(recipe,) = re.findall(r"```cpp\n(#pragma GCC push_options.*?)```", manual, re.DOTALL)
with TemporaryDirectory() as temporary:
    work = Path(temporary)
    header = work / "fast_pleat.hpp"
    header.write_text(recipe)
    ways = {"g++": [["-Og"], ["-O0", "-include", str(header)]], "clang++-19": [["-Og"]]}
    for compiler, recipes in ways.items():
        best = measure(work, [compiler, "-O2"])
        slowdowns(work, [compiler, "-O0"], best)
        for options in recipes:
            assert max(slowdowns(work, [compiler, *options], best)) < MOST_SLOWDOWN
