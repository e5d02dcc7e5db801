"""Times the workloads, and prints Markdown tables."""

import argparse
import os
import re
import subprocess
from pathlib import Path

import against_release
import compile_times
import jobs
import layers
import report
import whole_programs
from contestants import output_of, run_peers, run_planner, run_pleat

DOCS = Path(__file__).parent.parent / "docs"
MODES = {
    "pipelines": "time sixteen whole programs: fused, step by step, and on two threads",
    "known-cliffs": "the same for eleven programs that have been far slower than they should be",
    "assorted": "time fourteen further programs, at odd sizes",
    "layers": "time the convolutions of ResNet-18 and MobileNetV2 against PyTorch's",
    "jobs": "time everyday jobs, such as a median filter, a sort and a spectrogram",
    "random-programs": "time 300 random programs, fused and step by step",
    "release": "compare the kernels and the small workloads with the last release's",
    "variants": "try awkward and tenfold sizes, double, and two threads",
    "compile": "compare compile times with the last release's and Eigen's",
    "planner": "time fixed sizes, single elements, joint outputs, prepare and autotune",
    "clang": "compare a build by Clang 19 with the default compiler's",
    "cliffs": "list the slowest of 500 random compositions",
}


def write_section(name: str, text: str) -> None:
    page = DOCS / "performance.md"
    section = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(section.sub(lambda match: match[1] + text + match[2], page.read_text()))


def timing_section(arguments: argparse.Namespace) -> str:
    build, pattern = arguments.build, arguments.filter
    variants = arguments.mode == "variants"
    threads = min(2, len(os.sched_getaffinity(0)))
    others, alone, shared, narrower = [], [], [], []
    for _ in range(arguments.rounds):
        target, timings = run_pleat(build, pattern, variants=variants)
        alone += timings
        if arguments.peers:
            others += run_peers(build, arguments.environments, pattern)
        if variants:
            shared += run_pleat(build, pattern, threads)[1]
        if variants and target.startswith("AVX3"):
            narrower += run_pleat(build, pattern, PLEAT_BENCH_AVX2="1")[1]
    own = report.quickest(alone)
    if not report.plain(own):
        raise SystemExit(f"no workload matches {pattern}")
    if variants:
        return report.variants_table(
            own, report.quickest(shared), threads, report.quickest(narrower)
        )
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
    default, clang = (report.quickest([t for run in runs for t in run[i]]) for i in (0, 1))
    return report.clang_summary(default, clang)


def programs_section(arguments: argparse.Namespace) -> str:
    suite = whole_programs.SUITES[arguments.mode]
    rows = whole_programs.built_rows(suite, arguments.filter, arguments.build)
    if arguments.plans:
        return whole_programs.plans(rows)
    environments = arguments.environments if arguments.peers else None
    return whole_programs.section(rows, arguments.rounds, environments)


def jobs_section(arguments: argparse.Namespace) -> str:
    rows = jobs.rows(arguments.filter, arguments.build)
    if arguments.plans:
        return whole_programs.plans(rows)
    return jobs.section(rows, arguments.rounds, arguments.environments if arguments.peers else None)


def section(arguments: argparse.Namespace) -> str:
    build, release, environments = arguments.build, arguments.release_tree, arguments.environments
    match arguments.mode:
        case "compile":
            return compile_times.section(release, environments, arguments.filter, arguments.rounds)
        case "release":
            return against_release.section(build, release, arguments.filter, arguments.rounds)
        case "random-programs":
            program = build / "bench/pleat-random-programs"
            return f"```text\n{output_of([program], 1)}```\n"
        case "layers":
            return layers.section(build, environments, arguments.rounds)
        case "clang":
            return clang_section(build, arguments.filter, arguments.rounds)
        case "planner":
            return planner_section(build, environments)
        case mode if mode in whole_programs.SUITES:
            return programs_section(arguments)
        case "jobs":
            return jobs_section(arguments)
        case _:
            return timing_section(arguments)


def parsed_arguments() -> argparse.Namespace:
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
    parser.add_argument(
        "--peers", action="store_true", help="compare with the peers, on one thread"
    )
    parser.add_argument(
        "--plans", action="store_true", help="print the whole programs' plans, and time nothing"
    )
    choice = parser.add_mutually_exclusive_group()
    for name, purpose in MODES.items():
        choice.add_argument(
            f"--{name}", action="store_const", dest="mode", const=name, help=purpose
        )
    arguments = parser.parse_args()
    whole = arguments.mode in (*whole_programs.SUITES, "jobs")
    if arguments.peers and arguments.mode and not whole:
        parser.error(f"--peers does not go with --{arguments.mode}")
    if arguments.plans and (not whole or arguments.peers or arguments.write):
        parser.error(
            "--plans needs --pipelines, --known-cliffs, --assorted or --jobs, and goes alone"
        )
    return arguments


def main() -> None:
    arguments = parsed_arguments()
    if arguments.mode == "cliffs":
        subprocess.run([arguments.build / "bench/pleat-cliffs"], check=True)
        return
    text = section(arguments)
    print(text, end="")
    if arguments.write and (arguments.mode or arguments.peers):
        write_section(arguments.mode or "peers", text)


if __name__ == "__main__":
    main()
