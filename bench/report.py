"""Tables and the chart, from timings."""

import math
import statistics

from contestants import Timing

PEERS = ["PyTorch", "torch.compile", "JAX", "Eigen", "xtensor"]
Timings = dict[str, Timing]


def markdown(rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]]) + "\n"


def number(value: float) -> str:
    return f"{value:.3g}" if value < 1000 else f"{value:.0f}"


def quickest(timings: list[Timing]) -> Timings:
    """Each workload's best round. Other tenants of a machine only ever slow a round down."""
    best: Timings = {}
    for timing in timings:
        best[timing.name] = min(timing, best.get(timing.name, timing), key=lambda t: t.milliseconds)
    return best


def require_agreement(own: Timing, other: Timing, peer: str) -> None:
    if not math.isclose(other.digest, own.digest, rel_tol=2e-5):
        raise SystemExit(f"{own.name}: {peer} gives {other.digest}, pleat {own.digest}")


def best_times(own: Timing, others: list[Timing]) -> dict[str, float]:
    """Each peer's best spelling. A peer whose result differs ends the run."""
    times: dict[str, float] = {}
    for other in (timing for timing in others if timing.name == own.name):
        require_agreement(own, other, other.peer)
        times[other.peer] = min(other.milliseconds, times.get(other.peer, math.inf))
    return times


def rate(timing: Timing) -> float:
    """In GFLOP/s where arithmetic is the limit, and otherwise in GB/s."""
    return (timing.flops or timing.bytes) / timing.milliseconds / 1e6


def share_of_peak(timing: Timing, own: Timings) -> str:
    peak, unit = ("peak_arithmetic", "FMA") if timing.flops else ("peak_bandwidth", "memory")
    return f"{rate(timing) / rate(own[peak]):.0%} {unit}" if timing.bytes else ""


def plain(own: Timings) -> list[Timing]:
    return [t for name, t in own.items() if "@" not in name and not name.startswith("peak_")]


def peaks(own: Timings) -> str:
    copying, arithmetic = rate(own["peak_bandwidth"]), rate(own["peak_arithmetic"])
    return f"One core moves {copying:.0f} GB/s (read and written) and computes {arithmetic:.0f} GFLOP/s.\n"


def times_table(own: Timings) -> str:
    rows = [[f"`{t.name}`", number(t.milliseconds), share_of_peak(t, own)] for t in plain(own)]
    return markdown([["workload", "ms", "of peak"], *rows])


def core_ratios(own: Timings, others: list[Timing]) -> dict[str, tuple[float, float]]:
    """For the sixteen workloads, the speed against eager PyTorch and against the best peer."""
    times = {t.name: best_times(t, others) for t in plain(own)}
    return {
        name: (row["PyTorch"] / own[name].milliseconds, min(row.values()) / own[name].milliseconds)
        for name, row in times.items()
        if "torch.compile" in row
    }


def peers_table(own: Timings, others: list[Timing]) -> str:
    rows = [["workload", "pleat", "of peak", *PEERS, "x best peer"]]
    notes = []
    for timing in plain(own):
        times = best_times(timing, others)
        cells = [number(times[peer]) if peer in times else "" for peer in PEERS]
        ratio = min(times.values()) / timing.milliseconds
        rows.append(
            [
                f"`{timing.name}`",
                number(timing.milliseconds),
                share_of_peak(timing, own),
                *cells,
                f"{ratio:.2f}",
            ]
        )
        if "slow_conv" in times:
            notes.append(
                f"`{timing.name}` is {times['slow_conv'] / timing.milliseconds:.2f}x PyTorch's `slow_conv_dilated`."
            )
    if ratios := core_ratios(own, others):
        eager, best = map(statistics.geometric_mean, zip(*ratios.values(), strict=True))
        notes.append(
            f"Over the first {len(ratios)}, the geometric mean is {eager:.2f}x PyTorch and {best:.2f}x the best peer."
        )
    return markdown(rows) + "\n" + "\n".join(notes) + "\n"


def variants_table(own: Timings, shared: Timings, threads: int, narrower: Timings) -> str:
    """Every figure is a ratio to the round `float` workload on one thread.

    `narrower` has the times on AVX2, where the machine has AVX-512.
    """
    columns = [
        "awkward, time a unit",
        "tenfold, time a unit",
        "`double`, time",
        f"{threads} threads, speed",
        *(["AVX2, time"] if narrower else []),
    ]
    ratios = {
        f"`{t.name}`": [
            rate(t) / rate(own[f"{t.name}@awkward"]),
            rate(t) / rate(own[f"{t.name}@tenfold"]),
            own[f"{t.name}@double"].milliseconds / t.milliseconds,
            t.milliseconds / shared[t.name].milliseconds,
            *([narrower[t.name].milliseconds / t.milliseconds] if narrower else []),
        ]
        for t in plain(own)
        if f"{t.name}@double" in own
    }
    ratios["geometric mean"] = list(
        map(statistics.geometric_mean, zip(*ratios.values(), strict=True))
    )
    return markdown(
        [
            ["workload", *columns],
            *([name, *(f"{r:.2f}" for r in row)] for name, row in ratios.items()),
        ]
    )


def clang_summary(default: Timings, clang: Timings) -> str:
    ratios = {t.name: clang[t.name].milliseconds / t.milliseconds for t in plain(default)}
    best, worst = (pick(ratios, key=lambda name: ratios[name]) for pick in (min, max))
    return (
        f"Over {len(ratios)} workloads, Clang 19 takes {statistics.geometric_mean(ratios.values()):.2f}x "
        f"the time in geometric mean: from {ratios[best]:.2f}x on `{best}` to {ratios[worst]:.2f}x on `{worst}`.\n"
    )


def chart(ratios: dict[str, tuple[float, float]]) -> str:
    """An SVG of bars that start at parity with the best peer, on a logarithmic scale."""
    parity, height = 260, 22 * len(ratios) + 44
    shapes = ['<text x="10" y="20">Speed of pleat against the best peer of each workload</text>']
    for row, (name, (_, ratio)) in enumerate(ratios.items()):
        y, length = 34 + 22 * row, 130 * math.log2(ratio)
        colour = "#2a7ab0" if ratio >= 1 else "#c2572b"
        shapes += [
            f'<text x="10" y="{y + 13}">{name}</text>',
            f'<rect x="{parity + min(length, 0):.0f}" y="{y}" width="{abs(length):.0f}" height="16" fill="{colour}"/>',
            f'<text x="{parity + max(length, 0) + 6:.0f}" y="{y + 13}">{ratio:.2f}x</text>',
        ]
    shapes.append(f'<path d="M{parity} 30V{height - 8}" stroke="#444"/>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" font-family="sans-serif" font-size="13">'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
