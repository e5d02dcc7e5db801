"""Times the workloads, and prints Markdown tables."""

import argparse
import os
import re
import subprocess
from pathlib import Path

import compile_times
import report
from contestants import Timing, run_peers, run_planner, run_pleat

DOCS = Path(__file__).parent.parent / "docs"


def quickest(timings: list[Timing]) -> report.Timings:
    """Each workload's best round. Other tenants of a machine only ever slow a round down."""
    best: report.Timings = {}
    for timing in timings:
        best[timing.name] = min(timing, best.get(timing.name, timing), key=lambda t: t.milliseconds)
    return best


def write_section(name: str, text: str) -> None:
    page = DOCS / "performance.md"
    section = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(section.sub(lambda match: match[1] + text + match[2], page.read_text()))


def timing_section(arguments: argparse.Namespace) -> str:
    build, pattern = arguments.build, arguments.filter
    threads = min(2, len(os.sched_getaffinity(0)))
    others, alone, shared, narrower = [], [], [], []
    for _ in range(arguments.rounds):
        target, timings = run_pleat(build, pattern, variants=arguments.variants)
        alone += timings
        if arguments.peers:
            others += run_peers(build, arguments.environments, pattern)
        if arguments.variants:
            shared += run_pleat(build, pattern, threads)[1]
        if arguments.variants and target.startswith("AVX3"):
            narrower += run_pleat(build, pattern, PLEAT_BENCH_AVX2="1")[1]
    own = quickest(alone)
    if not report.plain(own):
        raise SystemExit(f"no workload matches {pattern}")
    if arguments.variants:
        return report.variants_table(own, quickest(shared), threads, quickest(narrower))
    head = f"Milliseconds on {target}, the best of {arguments.rounds} rounds. {report.peaks(own)}\n"
    if not arguments.peers:
        return head + report.times_table(own)
    if arguments.write:
        (DOCS / "performance.svg").write_text(report.chart(report.core_ratios(own, others)))
    return head + report.peers_table(own, others)


def planner_section(build: Path, environments: Path) -> str:
    head = ["what", "against", "its time (µs)", "the other's (µs)", "ratio"]
    return report.markdown([head]) + run_planner(build, environments)


def clang_section(build: Path, pattern: str, rounds: int) -> str:
    runs = [[run_pleat(b, pattern)[1] for b in (build, build / "clang")] for _ in range(rounds)]
    default, clang = (quickest([t for run in runs for t in run[i]]) for i in (0, 1))
    return report.clang_summary(default, clang)


def main() -> None:
    # ./dev builds what a mode needs, and knows the modes only by their full names.
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, allow_abbrev=False)
    for name in ("--build", "--environments", "--release-tree"):
        parser.add_argument(name, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--filter", default=".", help="a regular expression for the workloads")
    parser.add_argument(
        "--rounds",
        type=int,
        choices=range(1, 10),
        default=3,
        metavar="N",
        help="runs of each contestant",
    )
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    modes = {
        "peers": "compare with the peers, on one thread",
        "variants": "try awkward and tenfold sizes, double, and two threads",
        "compile": "compare compile times with the last release's and Eigen's",
        "planner": "time constants, joint outputs, prepared assignments and autotune",
        "clang": "compare a build by Clang 19 with the default compiler's",
        "cliffs": "list the slowest of 500 random compositions",
    }
    choice = parser.add_mutually_exclusive_group()
    for name, purpose in modes.items():
        choice.add_argument(f"--{name}", action="store_true", help=purpose)
    arguments = parser.parse_args()

    if arguments.cliffs:
        subprocess.run([arguments.build / "bench/pleat-cliffs"], check=True)
        return
    if arguments.compile:
        text = compile_times.section(
            arguments.release_tree, arguments.environments, arguments.filter, arguments.rounds
        )
    elif arguments.clang:
        text = clang_section(arguments.build, arguments.filter, arguments.rounds)
    elif arguments.planner:
        text = planner_section(arguments.build, arguments.environments)
    else:
        text = timing_section(arguments)
    print(text, end="")
    for name in modes:
        if arguments.write and getattr(arguments, name):
            write_section(name, text)


if __name__ == "__main__":
    main()
