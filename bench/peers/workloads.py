"""The inputs of each workload, and the timing loop that the Python peers share."""

import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

IMAGE = (1, 64, 128, 128)
FILTER = (64, 64, 3, 3)
SHAPES: dict[str, list[tuple[int, ...]]] = {
    "chain": [(1 << 24,)] * 4,
    "scale_bias": [(32, 64, 56, 56), (64, 1, 1), (64, 1, 1)],
    "transpose_add": [(4096, 4096)] * 2,
    "hwc_to_chw": [(1080, 1920, 3), (3, 1, 1), (3, 1, 1)],
    "stencil": [(2048, 2048)],
    "rope": [(4, 16, 1024, 128), (1024, 128), (1024, 128)],
    "fir": [(1 << 21,), (31,)],
    "max_pool": [(8, 64, 112, 112)],
    "im2col": [(8, 64, 56, 56)],
    "col2im": [(8, 576, 3136)],
    "col2im_s2": [(4, 512, 4096)],
    "overlap_add": [(8192, 1024), (1024,)],
    "patch_filter": [(1, 3, 512, 512), (192, 1), (512, 512)],
    "box3d": [(128, 128, 128)],
    "conv2d_dilated": [IMAGE, FILTER, (64,)],
    "conv3d_dilated": [(1, 16, 32, 64, 64), (16, 16, 3, 3, 3), (16,)],
    "conv_backward_input": [IMAGE, FILTER],
    "conv_backward_weight": [IMAGE, IMAGE],
    "conv_stride2": [(4, 64, 112, 112), (128, 64, 3, 3)],
    "conv_3_channels": [(4, 3, 224, 224), (64, 3, 7, 7)],
    "conv_depthwise": [(4, 128, 56, 56), (128, 1, 3, 3)],
    "conv_transpose": [(1, 128, 64, 64), (128, 64, 4, 4)],
    "matmul": [(1024, 1024)] * 2,
}

# From a workload's name and inputs to calls that each compute it, by the peer's name.
Contestants = Callable[[str, list[np.ndarray]], Iterator[tuple[str, Callable[[], Any]]]]


def make_input(shape: tuple[int, ...], seed: int, as_bytes: bool) -> np.ndarray:
    """The same values as `input` in workloads.hpp."""
    byte = (np.arange(seed, seed + math.prod(shape)) * 7919 % 65521 % 256).reshape(shape)
    return byte.astype(np.uint8) if as_bytes else (byte / 128 - 0.99).astype(np.float32)


def digest(result: Any) -> float:
    values = np.abs(np.asarray(result, dtype=np.float64)).ravel()
    return float((values * (np.arange(values.size) % 13 + 1)).mean())


def median_milliseconds(call: Callable[[], Any]) -> float:
    call()
    times: list[float] = []
    while (len(times) < 3 and sum(times) < 3) or (sum(times) < 0.4 and len(times) < 200):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def report(contestants: Contestants) -> None:
    """Prints a line of JSON for each spelling of each workload that the first argument matches."""
    for name, shapes in SHAPES.items():
        if not re.search(sys.argv[1], name):
            continue
        inputs = [
            make_input(s, i + 1, name == "hwc_to_chw" and i == 0) for i, s in enumerate(shapes)
        ]
        for peer, call in contestants(name, inputs):
            row = {"peer": peer, "name": name, "digest": digest(call())}
            print(json.dumps(row | {"milliseconds": median_milliseconds(call)}), flush=True)
