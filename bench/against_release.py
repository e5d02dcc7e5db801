"""Times the sixteen kernels and the small workloads of the present tree and of a release, in turns."""

import re
import statistics
from pathlib import Path

import report
from contestants import Timing, run_pleat, workload_names


def groups_of(build: Path, pattern: str) -> dict[str, list[str]]:
    names = workload_names(build)
    matching = [name for name in names if re.search(pattern, name)]
    return {
        "kernels": [name for name in matching if f"{name}@double" in names],
        "small workloads": [name for name in matching if name.startswith("small_")],
    }


def section(build: Path, release: Path, pattern: str, rounds: int) -> str:
    groups = groups_of(release / "build", pattern)
    names = [name for group in groups.values() for name in group]
    if not names:
        raise SystemExit(f"no workload matches {pattern}")
    timings: dict[Path, list[Timing]] = {build: [], release / "build": []}
    for turn in range(rounds):
        for name in names:
            for side in reversed(timings) if turn % 2 else timings:
                timings[side] += run_pleat(side, f"^{name}$", peaks=False)[1]
    now, then = map(report.quickest, timings.values())

    rows = [["workload", "pleat", f"pleat {release.name}", "ratio of times"]]
    for title, group in groups.items():
        ratios = []
        for name in group:
            report.require_agreement(now[name], then[name], release.name)
            pair = now[name].milliseconds, then[name].milliseconds
            ratios.append(pair[0] / pair[1])
            rows.append([f"`{name}`", *map(report.number, pair), f"{ratios[-1]:.2f}"])
        if ratios:
            mean = statistics.geometric_mean(ratios)
            rows.append([f"{title}, geometric mean", "", "", f"{mean:.2f}"])
    return f"Milliseconds, the best of {rounds} rounds.\n\n{report.markdown(rows)}"
