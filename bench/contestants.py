"""Runs pleat and each peer as a process of its own, on one core."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

PEERS = Path(__file__).parent / "peers"
COMPILER = os.environ.get("CXX", "c++")

# Page faults on a fresh result would cost a peer up to 3x, so every contestant keeps its memory.
TUNING = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 34),
    "MIMALLOC_PURGE_DELAY": "-1",
}


@dataclass
class Timing:
    peer: str
    name: str
    milliseconds: float
    digest: float
    bytes: float = 0
    flops: float = 0
    scratch: float = 0
    # A hash of the result.
    bits: int = 0


def output_of(command: list[str | Path], threads: int = 1, **variables: str) -> str:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    cores = sorted(os.sched_getaffinity(0))[-threads:]
    return subprocess.run(
        command,
        env=inherited | TUNING | {"OMP_NUM_THREADS": str(threads)} | variables,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def timings_in(output: str) -> list[Timing]:
    return [Timing(**json.loads(line)) for line in output.splitlines()]


def workload_names(build: Path) -> list[str]:
    listed = output_of([build / "bench/pleat-bench", "--benchmark_list_tests"])
    return [line.split("/")[0] for line in listed.split()]


def run_pleat(
    build: Path,
    pattern: str,
    threads: int = 1,
    variants: bool = False,
    peaks: bool = True,
    **variables: str,
) -> tuple[str, list[Timing]]:
    """Returns the Highway target too."""
    program = build / "bench/pleat-bench"
    wanted = [
        name
        for name in workload_names(build)
        if (peaks and name.startswith("peak_"))
        or (re.search(pattern, name.split("@")[0]) and (variants or "@" not in name))
    ]
    flags = [f"filter=^({'|'.join(wanted)})/", "format=json", "min_time=0.03", "repetitions=7"]
    command: list[str | Path] = [program, *(f"--benchmark_{flag}" for flag in flags)]
    report = json.loads(output_of(command, threads, PLEAT_BENCH_THREADS=str(threads), **variables))
    return report["context"]["target"], [
        Timing(
            "pleat",
            row["run_name"].split("/")[0],
            *(row[k] for k in ("real_time", "digest", "bytes", "flops", "scratch")),
        )
        for row in report["benchmarks"]
        if row.get("aggregate_name") == "median"
    ]


def compiled_peer(name: str, build: Path, environments: Path) -> Path:
    source, program = PEERS / f"{name}.cpp", build / "bench" / name
    newest = max(path.stat().st_mtime for path in (source, PEERS / "peer.hpp"))
    if not program.exists() or program.stat().st_mtime < newest:
        include = environments / "headers/include"
        flags = ["-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-DXTENSOR_USE_XSIMD"]
        paths = [f"-isystem{include}", f"-isystem{include}/eigen3"]
        subprocess.run([COMPILER, *flags, *paths, source, "-o", program], check=True)
    return program


def run_torch(script: str, environments: Path, pattern: str) -> list[Timing]:
    torch = environments / "torch"
    # Without its vector maths library preloaded, torch.compile silently emits scalar code.
    preloaded = str(torch / "lib/libsleef.so")
    return timings_in(
        output_of([torch / "bin/python", PEERS / script, pattern], LD_PRELOAD=preloaded)
    )


def run_peers(build: Path, environments: Path, pattern: str) -> list[Timing]:
    programs = [compiled_peer(name, build, environments) for name in ("eigen", "xtensor")]
    outputs = [
        output_of([environments / "jax/bin/python", PEERS / "jax_peer.py", pattern]),
        *(output_of([program, pattern]) for program in programs),
    ]
    return run_torch("torch_peer.py", environments, pattern) + timings_in("".join(outputs))


def run_planner(build: Path, environments: Path) -> str:
    """Rows of a Markdown table. The fixed-size arrays are built with and without `-march`."""
    rows = ""
    program = build / "bench/eigen_fixed"
    for flags in ("-O2", "-O2 -march=native"):
        sources = [
            PEERS / "eigen_fixed.cpp",
            build / "libpleat.a",
            "-lhwy_contrib",
            "-lhwy",
            "-lgomp",
        ]
        command = [COMPILER, "-std=c++20", *flags.split(), *include_flags(environments), *sources]
        subprocess.run([*map(str, command), "-o", program], check=True)
        rows += output_of([program, flags])
    return rows + output_of([build / "bench/pleat-planner"], threads=2)


def include_flags(environments: Path) -> list[str]:
    eigen = environments / "headers/include/eigen3"
    return [f"-I{PEERS.parents[1] / 'include'}", f"-isystem{eigen}"]
