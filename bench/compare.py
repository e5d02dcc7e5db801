"""Times the workloads, and prints a Markdown table of milliseconds and ratios."""

import argparse
import math
import statistics
from pathlib import Path

from contestants import Timing, run_peers, run_pleat

PEERS = ["PyTorch", "torch.compile", "JAX", "Eigen", "xtensor"]


def best_times(own: Timing, others: list[Timing]) -> dict[str, float]:
    """Each peer's best spelling. A peer whose result differs ends the run."""
    times: dict[str, float] = {}
    for other in (timing for timing in others if timing.name == own.name):
        if not math.isclose(other.digest, own.digest, rel_tol=2e-5):
            raise SystemExit(f"{own.name}: {other.peer} gives {other.digest}, pleat {own.digest}")
        times[other.peer] = min(other.milliseconds, times.get(other.peer, math.inf))
    return times


def quickest(timings: list[Timing]) -> list[Timing]:
    """Each workload's best round. Other tenants of a machine only ever slow a round down."""
    names = dict.fromkeys(timing.name for timing in timings)
    return [
        min((t for t in timings if t.name == name), key=lambda t: t.milliseconds) for name in names
    ]


def markdown(rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])


def rate(timing: Timing) -> str:
    unit, amount = ("GFLOP/s", timing.flops) if timing.flops else ("GB/s", timing.bytes)
    return f"{amount / timing.milliseconds / 1e6:.0f} {unit}"


def comparison(own: list[Timing], others: list[Timing]) -> str:
    rows = [["workload", "pleat", "rate", *PEERS, "x PyTorch", "x best peer"]]
    notes, ratios = [], []
    for timing in own:
        times = best_times(timing, others)
        eager, best = (t / timing.milliseconds for t in (times["PyTorch"], min(times.values())))
        cells = [f"{times[peer]:.3g}" if peer in times else "" for peer in PEERS]
        rows.append(
            [
                f"`{timing.name}`",
                f"{timing.milliseconds:.3g}",
                rate(timing),
                *cells,
                f"{eager:.2f}",
                f"{best:.2f}",
            ]
        )
        if "torch.compile" in times:
            ratios.append((eager, best))
        if "slow_conv" in times:
            notes.append(
                f"`{timing.name}` is {times['slow_conv'] / timing.milliseconds:.2f}x `slow_conv_dilated`."
            )
    if ratios:
        eager, best = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
        notes.append(
            f"Geometric mean of the first {len(ratios)}: {eager:.2f}x PyTorch, {best:.2f}x the best peer."
        )
    return markdown(rows) + "\n\n" + "\n".join(notes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--environments", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--filter", default=".", help="a regular expression for the workloads")
    parser.add_argument("--rounds", type=int, default=3, help="how often to run every contestant")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--peers", action="store_true", help="compare with the peers, on one thread"
    )
    choice.add_argument("--threads", type=int, default=1, help="compare with one thread")
    arguments = parser.parse_args()

    build, pattern = arguments.build, arguments.filter
    others, alone, shared = [], [], []
    for _ in range(arguments.rounds):
        target, timings = run_pleat(build, pattern)
        alone += timings
        if arguments.peers:
            others += run_peers(build, arguments.environments, pattern)
        if arguments.threads > 1:
            shared += run_pleat(build, pattern, arguments.threads)[1]
    own = quickest(alone)
    print(f"Milliseconds on {target}: the best of {arguments.rounds} rounds' medians.\n")
    if arguments.peers:
        print(comparison(own, others))
        return
    rows = [
        ["workload", "one thread", "rate"],
        *([f"`{t.name}`", f"{t.milliseconds:.3g}", rate(t)] for t in own),
    ]
    if arguments.threads > 1:
        rows[0] += [f"{arguments.threads} threads", "speed-up"]
        for row, one, many in zip(rows[1:], own, quickest(shared), strict=True):
            row += [f"{many.milliseconds:.3g}", f"{one.milliseconds / many.milliseconds:.2f}"]
    print(markdown(rows))


if __name__ == "__main__":
    main()
