"""Times the programs of `programs/`: fused, step by step, on two threads, and by the peers."""

import json
import math
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import report
from contestants import PEERS, Timing, output_of, run_torch, timings_in

# From each row to its file in `programs/`.
PIPELINES = {
    "unsharp": "filters",
    "harris": "patches",
    "blur_u8": "filters",
    "dilate_u8": "filters",
    "nl_means": "patches",
    "heat_steps": "stepping",
    "nbody": "pairs",
    "kmeans": "pairs",
    "rolling_std": "rowwise",
    "bmm_small": "products",
    "attention": "attention",
    "local_attention": "attention",
    "norm_gelu": "rowwise",
    "resnet_block": "convolutions",
    "mobilenet_block": "convolutions",
    "train_step": "training",
}
KNOWN_CLIFFS = {
    "cnn_step": "cnn",
    "depthwise_7": "convolutions",
    "depthwise_s2": "convolutions",
    "matmul_narrow": "products",
    "matmul_deep": "products",
    "bmm_16": "products",
    "conv_transpose_small": "convolutions",
    "cube": "rowwise",
    "softmax_causal": "rowwise",
    "max_pool_grad": "training",
    "periodic_steps": "stepping",
}
ASSORTED = dict.fromkeys(
    ["edges", "life", "grey", "opening", "similarity", "wave"], "assorted_grids"
) | dict.fromkeys(
    [
        *("option_prices", "gated_norm", "batch_norm", "column_softmax"),
        *("best_cosine", "normals", "density", "rolling_score"),
    ],
    "assorted_tables",
)
SUITES = {"pipelines": PIPELINES, "known-cliffs": KNOWN_CLIFFS, "assorted": ASSORTED}

FUSED, STEPWISE, THREADED = "pleat", "step by step", "2 threads"
GENERALISTS = ["PyTorch", "torch.compile", "JAX"]
SPECIALISTS = ["Halide", "OpenCV", "bottleneck"]
TOLERANCE = 1e-4


@dataclass
class Row:
    name: str
    program: Path
    timings: list[Timing] = field(default_factory=list)

    def time_pleat(self, column: str, task: str, threads: int = 1) -> None:
        command: list[str | Path] = [self.program, self.name, task]
        if printed := output_of(command, threads, PLEAT_BENCH_THREADS=str(threads)):
            self.timings.append(Timing(column, self.name, **json.loads(printed)))

    def best(self, *contestants: str) -> Timing | None:
        timings = (timing for timing in self.timings if timing.peer in contestants)
        return min(timings, key=lambda timing: timing.milliseconds, default=None)

    def ratio(self, over: list[str], under: list[str]) -> float | None:
        first, second = self.best(*over), self.best(*under)
        return first.milliseconds / second.milliseconds if first and second else None

    def disagreements(self, tolerance: float = TOLERANCE) -> list[str]:
        own, *others = self.timings
        found = []
        for other in others:
            if not math.isclose(other.digest, own.digest, rel_tol=tolerance):
                found.append(f"{self.name}: {other.peer} gives {other.digest}, pleat {own.digest}")
            elif other.peer in (FUSED, THREADED) and other.bits != own.bits:
                found.append(f"{self.name}: '{other.peer}' has other bits than the first run")
        return found


def built_rows(suite: dict[str, str], pattern: str, build: Path) -> list[Row]:
    """Compiles only the files of the rows that match."""
    targets = {
        name: f"bench/programs/{file}" for name, file in suite.items() if re.search(pattern, name)
    }
    if not targets:
        raise SystemExit(f"{pattern} matches none of: {' '.join(suite)}")
    ninja = ["ninja", "-C", str(build), "-j", os.environ.get("JOBS", "1")]
    if subprocess.run([*ninja, *targets.values()], stdout=sys.stderr, check=False).returncode != 0:
        raise SystemExit(1)
    return [Row(name, build / target) for name, target in targets.items()]


def plans(rows: list[Row]) -> str:
    return "\n".join(f"{row.name}:\n{output_of([row.program, row.name, 'plan'])}" for row in rows)


def run_peers(names: list[str], environments: Path) -> list[Timing]:
    pattern = f"^({'|'.join(names)})$"
    if not ASSORTED.keys().isdisjoint(names):
        jax = environments / "jax/bin/python"
        return timings_in(output_of([jax, PEERS / "jax_assorted.py", pattern]))
    timings = run_torch("torch_programs.py", environments, pattern)
    if PIPELINES.keys().isdisjoint(names):
        return timings
    for python, script in [
        (environments / "jax/bin/python", "jax_programs.py"),
        (environments / "specialists/bin/python", "specialist_programs.py"),
        (Path("/usr/bin/python3"), "halide_programs.py"),
    ]:
        timings += timings_in(output_of([python, PEERS / script, pattern], HL_NUM_THREADS="1"))
    return timings


def measure(rows: list[Row], rounds: int, environments: Path | None) -> None:
    """Runs the peers too if it is given their environments."""
    by_name = {row.name: row for row in rows}
    for _ in range(rounds):
        for row in rows:
            row.time_pleat(FUSED, "fused")
            row.time_pleat(STEPWISE, "stepwise")
            row.time_pleat(THREADED, "fused", threads=2)
        for timing in run_peers(list(by_name), environments) if environments else []:
            by_name[timing.name].timings.append(timing)


def time_cell(timing: Timing | None) -> str:
    if timing is None:
        return ""
    number = report.number(timing.milliseconds)
    return f"{timing.peer} {number}" if timing.peer in SPECIALISTS else number


def ratio_cells(ratios: list[float | None]) -> list[str]:
    """One for each row, and then their geometric mean."""
    known = [ratio for ratio in ratios if ratio]
    mean = statistics.geometric_mean(known) if known else None
    return [f"{ratio:.2f}" if ratio else "" for ratio in [*ratios, mean]]


def table(rows: list[Row], rounds: int) -> str:
    times = {name: [name] for name in (FUSED, STEPWISE, *GENERALISTS)} | {"specialist": SPECIALISTS}
    ratios = {
        "x step by step": ([STEPWISE], [FUSED]),
        "x best peer": (GENERALISTS + SPECIALISTS, [FUSED]),
        "2 threads, speed": ([FUSED], [THREADED]),
    }
    columns = [
        ["program", *(f"`{row.name}`" for row in rows), "geometric mean"],
        *(
            [head, *(time_cell(row.best(*names)) for row in rows), ""]
            for head, names in times.items()
        ),
        *(
            [head, *ratio_cells([row.ratio(*pair) for row in rows])]
            for head, pair in ratios.items()
        ),
    ]
    filled = [column for column in columns if any(column[1:])]
    lines = [list(line) for line in zip(*filled, strict=True)]
    return f"Milliseconds, the best of {rounds} rounds.\n\n{report.markdown(lines)}"


def section(rows: list[Row], rounds: int, environments: Path | None) -> str:
    measure(rows, rounds, environments)
    if problems := [problem for row in rows for problem in row.disagreements()]:
        raise SystemExit(table(rows, rounds) + "\n".join(dict.fromkeys(problems)))
    return table(rows, rounds)
