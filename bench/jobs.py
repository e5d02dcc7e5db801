"""Times everyday jobs beside the libraries that are made for them."""

from dataclasses import dataclass
from pathlib import Path

import report
from contestants import PEERS, output_of, run_torch, timings_in
from whole_programs import FUSED, TOLERANCE, Row, built_rows, ratio_cells


@dataclass
class Job:
    # Its file in `programs/`.
    file: str
    # The speed to reach, as a multiple of the fastest peer's.
    goal: float
    # How far a peer's checksum may be from pleat's.
    tolerance: float = TOLERANCE


# OpenCV resizes bytes in fixed point, which comes out about a tenth of a level low.
RESIZE_OF_BYTES = Job("pictures", 0.7, tolerance=1.5e-3)

# A row also has its inputs in peers/program_inputs.py, and a spelling in some peers/*_jobs.py.
JOBS = {
    "median_3_u8": Job("order", 0.7),
    "median_5_u8": Job("order", 0.7),
    "median_3_float": Job("order", 0.7),
    "median_5_float": Job("order", 0.7),
    "look_up": Job("pictures", 0.7),
    "histogram": Job("pictures", 0.7),
    "shrink_u8": RESIZE_OF_BYTES,
    "shrink_float": Job("pictures", 0.7),
    "shrink_rgb": RESIZE_OF_BYTES,
    "enlarge_u8": RESIZE_OF_BYTES,
    "enlarge_float": Job("pictures", 0.7),
    "warp_u8": Job("pictures", 0.7),
    "warp_float": Job("pictures", 0.7),
    "warp_rgb": Job("pictures", 0.7),
    "warp_affine": Job("pictures", 0.7),
    "rolling_median": Job("order", 0.7),
    "rolling_nanmean": Job("rowwise", 0.7),
    "rolling_nanmean_double": Job("rowwise", 0.7),
    "sort_rows": Job("order", 0.9),
    "topk_rows": Job("order", 0.9),
    "log_mel": Job("signals", 1.2),
    "biquad_1": Job("signals", 0.9),
    "biquad_32": Job("signals", 3),
    "cumsum_rows": Job("signals", 0.9),
}


def rows(pattern: str, build: Path) -> list[Row]:
    return built_rows({name: job.file for name, job in JOBS.items()}, pattern, build)


def time_peers(all_rows: list[Row], environments: Path) -> None:
    by_name = {row.name: row for row in all_rows}
    pattern = f"^({'|'.join(by_name)})$"
    timings = run_torch("torch_jobs.py", environments, pattern)
    for name, script in [("specialists", "specialist_jobs.py"), ("scipy", "scipy_jobs.py")]:
        python = environments / name / "bin/python"
        timings += timings_in(output_of([python, PEERS / script, pattern]))
    for timing in timings:
        by_name[timing.name].timings.append(timing)


def cells(row: Row) -> list[str]:
    own = row.best(FUSED)
    assert own
    peers = sorted({timing.peer for timing in row.timings} - {FUSED})
    times = [f"{t.peer} {report.number(t.milliseconds)}" for t in map(row.best, peers) if t]
    speed = ratio_cells([row.ratio(peers, [FUSED])])[0]
    goal = f"{JOBS[row.name].goal:g}"
    return [f"`{row.name}`", report.number(own.milliseconds), ", ".join(times), speed, goal]


def section(all_rows: list[Row], rounds: int, environments: Path | None) -> str:
    """Runs the peers too if it is given their environments."""
    for _ in range(rounds):
        for row in all_rows:
            row.time_pleat(FUSED, "fused")
        if environments:
            time_peers(all_rows, environments)
    lines = [["job", FUSED, "peers", "x best peer", "goal"], *map(cells, all_rows)]
    table = report.markdown(lines if environments else [line[:2] for line in lines])
    found = (row.disagreements(JOBS[row.name].tolerance) for row in all_rows)
    if problems := [problem for each in found for problem in each]:
        raise SystemExit(table + "\n".join(dict.fromkeys(problems)))
    return f"Milliseconds on one thread, the best of {rounds} rounds.\n\n{table}"
