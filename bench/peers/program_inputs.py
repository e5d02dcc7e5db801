"""The inputs of each whole program, and the report that its peers share."""

import functools
import json
import math
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from workloads import median_milliseconds

GAUSSIAN_7 = [0.036, 0.111, 0.217, 0.272, 0.217, 0.111, 0.036]
BINOMIAL_5 = [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16]
# `turned_grid` of programs/pictures.cpp, in pixels. It leaves the centre in place.
CENTRE = np.array([[959.5], [539.5]])
TURN_ABOUT_CENTRE = np.array([[0.98, 0.1 * 16 / 9], [-0.3 * 9 / 16, 0.98]])
TURN = np.hstack([TURN_ABOUT_CENTRE, CENTRE - TURN_ABOUT_CENTRE @ CENTRE])


def hashes(seed: int, shape: tuple[int, ...]) -> np.ndarray:
    """As in `noise` of programs/inputs.hpp."""
    mixed = np.arange(math.prod(shape), dtype=np.uint32) * np.uint32(2654435761)
    mixed += np.uint32(seed * 40503)
    return ((mixed ^ (mixed >> 15)) * np.uint32(2246822519)).reshape(shape)


def noise(seed: int, *shape: int) -> np.ndarray:
    return (hashes(seed, shape) >> 8).astype(np.float32) / np.float32(1 << 24) + np.float32(0.25)


def byte_noise(seed: int, *shape: int) -> np.ndarray:
    return (hashes(seed, shape) >> 24).astype(np.uint8)


def centred(seed: int, scale: float, *shape: int) -> np.ndarray:
    return (noise(seed, *shape) - np.float32(0.75)) * np.float32(scale)


def with_gaps(x: np.ndarray) -> np.ndarray:
    return np.where(x < np.float32(0.3), np.float32(np.nan), x)


def turned_maps() -> list[np.ndarray]:
    rows, columns = np.mgrid[:1080, :1920]
    return [(a * columns + b * rows + c).astype(np.float32) for a, b, c in TURN]


INPUTS: dict[str, Callable[[], list[np.ndarray]]] = {
    "unsharp": lambda: [noise(1, 3, 1536, 2560)],
    "harris": lambda: [noise(1, 1536, 2560)],
    "blur_u8": lambda: [byte_noise(1, 1080, 1920, 3)],
    "dilate_u8": lambda: [byte_noise(1, 2160, 3840)],
    "nl_means": lambda: [noise(1, 512, 512)],
    "heat_steps": lambda: [noise(1, 4096, 4096)],
    "nbody": lambda: [noise(1, 4096, 3), noise(2, 4096)],
    "kmeans": lambda: [noise(1, 200000, 16), noise(2, 64, 16)],
    "rolling_std": lambda: [noise(1, 16, 1 << 18)],
    "bmm_small": lambda: [noise(1, 200000, 4, 4), noise(2, 200000, 4, 4)],
    "attention": lambda: [
        centred(1, 4, 8, 1024, 64),
        centred(2, 4, 8, 1024, 64),
        noise(3, 8, 1024, 64),
    ],
    "local_attention": lambda: [
        centred(1, 4, 4, 4096, 64),
        centred(2, 4, 4, 4096, 64),
        noise(3, 4, 4096, 64),
    ],
    "norm_gelu": lambda: [noise(1, 8192, 768), noise(2, 768), centred(3, 1, 768)],
    "resnet_block": lambda: [
        noise(1, 8, 256, 14, 14),
        centred(2, 0.1, 256, 256, 3, 3),
        centred(3, 0.1, 256, 256, 3, 3),
    ],
    "mobilenet_block": lambda: [
        noise(1, 8, 24, 56, 56),
        centred(2, 1, 144, 24, 1, 1),
        centred(3, 1, 144, 1, 3, 3),
        centred(4, 1, 24, 144, 1, 1),
    ],
    "train_step": lambda: [
        centred(3, 1, 32, 3, 3, 3),
        centred(4, 0.2, 32, 32, 3, 3),
        noise(1, 32, 3, 32, 32),
        noise(2, 32, 32, 32, 32),
    ],
    "depthwise_7": lambda: [noise(1, 1, 384, 14, 14), centred(2, 1, 384, 1, 7, 7)],
    "depthwise_s2": lambda: [noise(1, 1, 144, 56, 56), centred(2, 1, 144, 1, 3, 3)],
    "matmul_narrow": lambda: [noise(1, 1, 512, 512), noise(2, 1, 512, 16)],
    "matmul_deep": lambda: [noise(1, 1, 10, 50000), noise(2, 1, 50000, 10)],
    "bmm_16": lambda: [noise(1, 4096, 16, 16), noise(2, 4096, 16, 16)],
    "conv_transpose_small": lambda: [noise(1, 1, 512, 4, 4), centred(2, 1, 512, 256, 4, 4)],
    "cube": lambda: [noise(1, 1 << 20)],
    "softmax_causal": lambda: [
        noise(1, 1024, 1024) + np.triu(np.full((1024, 1024), -np.inf, np.float32), 1)
    ],
    "max_pool_grad": lambda: [noise(1, 8, 32, 56, 56), noise(2, 8, 32, 28, 28)],
    "periodic_steps": lambda: [noise(1, 512, 512)],
    "cnn_step": lambda: [
        centred(2, 1, 8, 1, 3, 3),
        centred(3, 0.4, 16, 8, 3, 3),
        centred(4, 0.1, 784, 10),
        noise(1, 64, 1, 28, 28),
    ],
    "median_3_u8": lambda: [byte_noise(1, 1080, 1920)],
    "median_5_u8": lambda: [byte_noise(1, 1080, 1920)],
    "median_3_float": lambda: [noise(1, 1080, 1920)],
    "median_5_float": lambda: [noise(1, 1080, 1920)],
    "look_up": lambda: [byte_noise(1, 1080, 1920), byte_noise(2, 256)],
    "histogram": lambda: [byte_noise(1, 1080, 1920)],
    "shrink_u8": lambda: [byte_noise(1, 1080, 1920)],
    "shrink_float": lambda: [noise(1, 1080, 1920)],
    "shrink_rgb": lambda: [byte_noise(1, 1080, 1920, 3)],
    "enlarge_u8": lambda: [byte_noise(1, 1080, 1920)],
    "enlarge_float": lambda: [noise(1, 1080, 1920)],
    "warp_u8": lambda: [byte_noise(1, 1080, 1920), *turned_maps()],
    "warp_float": lambda: [noise(1, 1080, 1920), *turned_maps()],
    "warp_rgb": lambda: [byte_noise(1, 1080, 1920, 3), *turned_maps()],
    "warp_affine": lambda: [byte_noise(1, 1080, 1920), TURN],
    "rolling_median": lambda: [noise(1, 4, 1 << 18)],
    "rolling_nanmean": lambda: [with_gaps(noise(1, 4, 1 << 18))],
    "rolling_nanmean_double": lambda: [with_gaps(noise(1, 4, 1 << 18)).astype(np.float64)],
    "sort_rows": lambda: [noise(1, 1000, 1000)],
    "topk_rows": lambda: [noise(1, 1000, 1000)],
    "log_mel": lambda: [
        centred(1, 2, 60 * 22050),
        np.hanning(2049)[:-1].astype(np.float32),
        noise(2, 1025, 128),
    ],
    "biquad_1": lambda: [noise(1, 1, 1 << 21)],
    "biquad_32": lambda: [noise(1, 32, 1 << 16)],
    "cumsum_rows": lambda: [noise(1, 1000, 1000)],
    "edges": lambda: [noise(1, 1021, 1531)],
    "life": lambda: [byte_noise(1, 1501, 1499)],
    "grey": lambda: [byte_noise(1, 1079, 1917, 3)],
    "opening": lambda: [byte_noise(1, 1201, 1777)],
    "similarity": lambda: [noise(seed, 767, 1023) for seed in (1, 2)],
    "wave": lambda: [noise(1, 157, 161, 163)],
    "option_prices": lambda: [noise(seed, 1_000_003) for seed in (1, 2, 3)],
    "gated_norm": lambda: [centred(1, 4, 4099, 1022), noise(2, 1022)],
    "batch_norm": lambda: [noise(1, 16, 37, 55, 57)],
    "column_softmax": lambda: [centred(1, 8, 1001, 3001)],
    "best_cosine": lambda: [centred(1, 1, 20_011, 50), centred(2, 1, 101, 50)],
    "normals": lambda: [centred(seed, 1, 500_009, 3) for seed in (1, 2)],
    "density": lambda: [noise(1, 3001), noise(2, 5003)],
    "rolling_score": lambda: [noise(1, 9, 100_003)],
}


@dataclass
class Spelling:
    peer: str
    name: str
    function: Callable[..., Any]
    # For a library whose result is pleat's times a constant.
    scale: float = 1


def checksum(result: Any) -> float:
    if isinstance(result, tuple):
        return sum(map(checksum, result))
    values = np.abs(np.asarray(result, dtype=np.float64)).ravel()
    return float((values * (np.arange(values.size) % 7 + 1)).mean())


def spellings_of(peer: str, table: dict[str, list[Callable[..., Any]]]) -> list[Spelling]:
    return [Spelling(peer, name, function) for name, row in table.items() for function in row]


def report(
    spellings: Iterable[Spelling], convert: Callable[[np.ndarray], Any] = np.asarray
) -> None:
    """Prints a line of JSON for each spelling of each program that the first argument matches."""
    for spelling in spellings:
        if not re.search(sys.argv[1], spelling.name):
            continue
        call = functools.partial(spelling.function, *map(convert, INPUTS[spelling.name]()))
        row = {
            "peer": spelling.peer,
            "name": spelling.name,
            "digest": checksum(call()) / spelling.scale,
        }
        print(json.dumps(row | {"milliseconds": median_milliseconds(call)}), flush=True)
