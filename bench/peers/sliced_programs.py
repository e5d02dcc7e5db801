"""The spellings of whole programs that PyTorch and JAX share. Windows are sums of shifted slices."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from program_inputs import GAUSSIAN_7

# Either library's.
Array = Any
Table = dict[str, list[Callable[..., Any]]]


def shifts(x: Array, axis: int, taps: int) -> list[Array]:
    size = x.shape[axis] - taps + 1
    return [x[(slice(None),) * axis + (slice(i, i + size),)] for i in range(taps)]


def window_sum(x: Array, axis: int, taps: int) -> Array:
    return sum(shifts(x, axis, taps))


def repeated(step: Callable[[Array], Array], count: int) -> Callable[[Array], Array]:
    def steps(u: Array) -> Array:
        for _ in range(count):
            u = step(u)
        return u

    return steps


def heat_step(u: Array) -> Array:
    return 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] + u[1:-1, 1:-1])


def harris(x: Array) -> Array:
    a, b, c = shifts(x[:, 2:] - x[:, :-2], 0, 3)
    d, e, f = shifts(x[2:] - x[:-2], 1, 3)
    ix, iy = a + 2 * b + c, d + 2 * e + f
    xx, yy, xy = (window_sum(window_sum(p, 0, 3), 1, 3) for p in (ix * ix, iy * iy, ix * iy))
    return xx * yy - xy * xy - 0.04 * (xx + yy) ** 2


@dataclass(frozen=True)
class Library:
    """What the two libraries spell differently, and the programs in those terms."""

    arrays: ModuleType
    # `(x, axis, cells)`: replicates the border on both sides.
    edge: Callable[[Array, int, int], Array]
    # `(x, weight, padding, groups)`
    conv: Callable[[Array, Array, int, int], Array]
    # `(function, positions of its arguments)`
    grad: Callable[..., Callable[..., Any]]

    def blur(self, x: Array, weights: list[float]) -> Array:
        for axis in (0, 1):
            taps = shifts(self.edge(x, axis, len(weights) // 2), axis, len(weights))
            x = sum(weight * tap for weight, tap in zip(weights, taps, strict=True))
        return x

    def unsharp(self, x: Array) -> Array:
        gray = 0.299 * x[0] + 0.587 * x[1] + 0.114 * x[2]
        return x * ((2 * gray - self.blur(gray, GAUSSIAN_7)) / gray)

    def dilate(self, x: Array) -> Array:
        for axis in (0, 1):
            x = functools.reduce(self.arrays.maximum, shifts(self.edge(x, axis, 3), axis, 7))
        return x

    def nl_means(self, x: Array) -> Array:
        rows = shifts(self.edge(self.edge(x, 0, 3), 1, 3), 0, 7)
        shifted = self.arrays.stack([tap for row in rows for tap in shifts(row, 1, 7)])
        distance = (shifted - x) ** 2
        for axis in (1, 2):
            distance = window_sum(self.edge(distance, axis, 3), axis, 7)
        weight = self.arrays.exp(distance * -0.2)
        return (weight * shifted).sum(0) / weight.sum(0)

    def nbody(self, p: Array, m: Array) -> Array:
        d = [p[None, :, k] - p[:, None, k] for k in range(3)]
        inverse = 1 / self.arrays.sqrt(d[0] ** 2 + d[1] ** 2 + d[2] ** 2 + 0.01)
        pull = m * inverse * inverse * inverse
        return self.arrays.stack([(along * pull).sum(1) for along in d], 1)

    def relu(self, x: Array) -> Array:
        return self.arrays.where(x > 0, x, 0)

    def two_layers(self, x: Array, a: Array, b: Array) -> Array:
        return self.conv(self.relu(self.conv(x, a, 1, 1)), b, 1, 1)

    def mobilenet_block(self, x: Array, up: Array, w: Array, down: Array) -> Array:
        wide = self.arrays.clip(self.conv(x, up, 0, 1), 0, 6)
        return self.conv(self.arrays.clip(self.conv(wide, w, 1, 144), 0, 6), down, 0, 1) + x

    def programs(self) -> Table:
        def loss(a: Array, b: Array, x: Array, y: Array) -> Array:
            return ((self.two_layers(x, a, b) - y) ** 2).mean()

        return {
            "unsharp": [self.unsharp],
            "harris": [harris],
            "dilate_u8": [self.dilate],
            "nl_means": [self.nl_means],
            "nbody": [self.nbody],
            "kmeans": [lambda x, c: ((c * c).sum(1) - 2 * (x @ c.T)).argmin(1)],
            "bmm_small": [
                lambda a, b: a @ b,
                lambda a, b: sum(a[:, :, k, None] * b[:, None, k, :] for k in range(4)),
            ],
            "resnet_block": [lambda x, a, b: self.relu(self.two_layers(x, a, b) + x)],
            "mobilenet_block": [self.mobilenet_block],
            "train_step": [self.grad(loss, (0, 1))],
        }
