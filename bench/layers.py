"""Times the convolution layers of two networks, forward and backward, beside eager PyTorch."""

import json
import math
import statistics
from pathlib import Path

import report
from contestants import PEERS, output_of

# Each layer is (inputs, outputs, side, kernel, stride, groups).
Layer = tuple[int, int, int, int, int, int]
PASSES = ["forward", "backward, input", "backward, weight"]
TOLERANCE = 1e-3


def resnet_18() -> list[Layer]:
    layers = [(3, 64, 224, 7, 2, 1), (64, 64, 56, 3, 1, 1)]
    for inputs, side in [(64, 56), (128, 28), (256, 14)]:
        layers += [(inputs, 2 * inputs, side, kernel, 2, 1) for kernel in (3, 1)]
        layers.append((2 * inputs, 2 * inputs, side // 2, 3, 1, 1))
    return layers


def mobilenet_v2() -> list[Layer]:
    layers = [(3, 32, 224, 3, 2, 1), (32, 32, 112, 3, 1, 32), (32, 16, 112, 1, 1, 1)]
    inputs, side = 16, 112
    for outputs, strides in [
        (24, [2, 1]),
        (32, [2, 1]),
        (64, [2, 1]),
        (96, [1, 1]),
        (160, [2, 1]),
        (320, [1]),
    ]:
        for stride in strides:
            wide = 6 * inputs
            layers += [(inputs, wide, side, 1, 1, 1), (wide, wide, side, 3, stride, wide)]
            inputs, side = outputs, side // stride
            layers.append((wide, outputs, side, 1, 1, 1))
    return [*dict.fromkeys(layers), (320, 1280, 7, 1, 1, 1)]


NETWORKS = {"ResNet-18": resnet_18(), "MobileNetV2": mobilenet_v2()}


def ratios_of(shapes: list[str], build: Path, environments: Path, rounds: int) -> list[float]:
    """Our speed against PyTorch's, for each pass of each shape."""
    commands: list[list[str | Path]] = [
        [build / "bench/programs/layers", "time"],
        [environments / "torch/bin/python", PEERS / "torch_layers.py"],
    ]
    runs = [
        [[json.loads(line) for line in output_of([*c, *shapes]).splitlines()] for c in commands]
        for _ in range(rounds)
    ]
    for number, (own, peer) in enumerate(zip(*runs[0], strict=True)):
        if not math.isclose(own["digest"], peer["digest"], rel_tol=TOLERANCE):
            raise SystemExit(f"{shapes[number // 3]}, {PASSES[number % 3]}: the results differ")

    def quickest(side: int, number: int) -> float:
        return min(run[side][number]["milliseconds"] for run in runs)

    return [quickest(1, n) / quickest(0, n) for n in range(len(PASSES) * len(shapes))]


def summary(ratios: list[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f} ({min(ratios):.2f})"


def section(build: Path, environments: Path, rounds: int) -> str:
    lines = [["layers", "batch", *PASSES]]
    every = []
    for name, layers in NETWORKS.items():
        for batch in (1, 8):
            shapes = [" ".join(map(str, (batch, *layer))) for layer in layers]
            ratios = ratios_of(shapes, build, environments, rounds)
            lines.append([name, str(batch), *(summary(ratios[k::3]) for k in range(3))])
            every += ratios
    head = f"Speed against PyTorch: geometric mean (and the worst layer). In all: {summary(every)}."
    return f"{head}\n\n{report.markdown(lines)}"
