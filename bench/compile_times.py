"""The compiler's CPU time for the present tree and for a release, in turns."""

import functools
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import report
from contestants import COMPILER, PEERS

ROOT = Path(__file__).resolve().parents[1]
# Each call compiles once, and gives the seconds.
Job = Callable[[], float]


def cpu_seconds(command: list[str | Path], text: str = "") -> float:
    """User and system time, of the command and all that it starts."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    variables = os.environ | {"CXX": COMPILER, "CCACHE_DISABLE": "1"}
    done = subprocess.run(
        command, input=text, env=variables, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(map(str, command))}\n{text}{done.stdout}{done.stderr}")
    return used() - before


def file_seconds(file: str | Path, search_flag: str) -> float:
    flags = ["-std=c++20", "-O2", search_flag, "-xc++", "-c", "-", "-o", os.devnull]
    return cpu_seconds([*shlex.split(COMPILER), *flags], f"#include <{file}>\n")


def subproject_seconds(tree: Path, *options: str) -> float:
    """The build of a project that has nothing but pleat in it. Its configuration is left out."""
    with tempfile.TemporaryDirectory() as directory:
        parent = Path(directory)
        (parent / "meson.build").write_text("project('parent', 'cpp')\nsubproject('pleat')\n")
        (parent / "subprojects").mkdir()
        (parent / "subprojects/pleat").symlink_to(tree)
        cpu_seconds(["meson", "setup", parent / "build", parent, *options])
        return cpu_seconds(["ninja", "-C", parent / "build", "-j", os.environ.get("JOBS", "1")])


def pleat_jobs(tree: Path) -> dict[str, Job]:
    headers = f"-I{tree / 'include'}"
    return {
        "include": functools.partial(file_seconds, "pleat/pleat.hpp", headers),
        "kernels": functools.partial(file_seconds, tree / "bench/core_float.cpp", headers),
        "cnn": functools.partial(file_seconds, ROOT / "bench/cnn_gradient.cpp", headers),
        "library": functools.partial(subproject_seconds, tree),
        "library_o2": functools.partial(
            subproject_seconds, tree, "-Doptimization=2", "-Ddebug=false"
        ),
    }


def eigen_jobs(environments: Path) -> dict[str, Job]:
    headers = f"-isystem{environments / 'headers/include/eigen3'}"
    return {
        "include": functools.partial(file_seconds, "unsupported/Eigen/CXX11/Tensor", headers),
        "kernels": functools.partial(file_seconds, PEERS / "eigen.cpp", headers),
    }


def least_seconds(jobs: list[Job], rounds: int) -> list[float]:
    """The order is reversed in every other round, so that a drift falls on all alike."""
    times: dict[Job, list[float]] = {job: [] for job in jobs}
    for turn in range(rounds):
        for job in reversed(jobs) if turn % 2 else jobs:
            times[job].append(job())
    return [min(times[job]) for job in jobs]


def section(release: Path, environments: Path, pattern: str, rounds: int) -> str:
    sides = [pleat_jobs(ROOT), pleat_jobs(release), eigen_jobs(environments)]
    names = [name for name in sides[0] if re.search(pattern, name)]
    if not names:
        raise SystemExit(f"{pattern} matches none of: {' '.join(sides[0])}")
    rows = [["CPU seconds", "pleat", f"pleat {release.name}", "ratio", "Eigen Tensor"]]
    for name in names:
        print(f"compiling {name}", file=sys.stderr)
        now, then, *eigen = least_seconds([side[name] for side in sides if name in side], rounds)
        beside = f"{eigen[0]:.1f}" if eigen else ""
        rows.append([f"`{name}`", f"{now:.1f}", f"{then:.1f}", f"{now / then:.2f}", beside])
    return report.markdown(rows)
