"""JAX, with windows written as sums of shifted slices, which XLA compiles best."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from workloads import report


def taps(kernel: int, axes: int = 2) -> list[tuple[int, ...]]:
    return list(itertools.product(range(kernel), repeat=axes))


def rope(x: Array, c: Array, s: Array) -> Array:
    return x * c + jnp.concatenate([-x[..., 64:], x[..., :64]], -1) * s


def im2col(x: Array) -> Array:
    padded = jnp.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    return jnp.stack([padded[..., i : i + 56, j : j + 56] for i, j in taps(3)], 2)


def col2im(c: Array, size: int, kernel: int, stride: int, padding: int) -> Array:
    blocks = (size + 2 * padding - kernel) // stride + 1
    apart = c.reshape(len(c), -1, kernel, kernel, blocks, blocks)

    def placed(k: int) -> tuple[int, int, int]:
        return k - padding, size - (k - padding) - stride * (blocks - 1) - 1, stride - 1

    none = (0, 0, 0)
    return sum(
        lax.pad(apart[:, :, i, j], 0.0, [none, none, placed(i), placed(j)]) for i, j in taps(kernel)
    )


def overlap_add(f: Array, w: Array) -> Array:
    quarters = (f * w).reshape(8192, 4, 256)
    return sum(jnp.pad(quarters[:, k], [(k, 3 - k), (0, 0)]) for k in range(4))


def patch_filter(x: Array, w: Array, n: Array) -> Array:
    weights = w.reshape(3, 8, 8, 1, 1)

    def term(i: int, j: int) -> Array:
        shrunk = jax.nn.relu(x[0, :, i : i + 505, j : j + 505] * weights[:, i, j] - 0.1)
        return jnp.pad(shrunk, [(0, 0), (i, 7 - i), (j, 7 - j)])

    return sum(term(i, j) for i, j in taps(8)) / n


def dilated(x: Array, w: Array, b: Array) -> Array:
    axes = x.ndim - 2
    y = lax.conv_general_dilated(x, w, [1] * axes, [(2, 2)] * axes, rhs_dilation=[2] * axes)
    return jax.nn.relu(y + b.reshape(-1, *[1] * axes))


SPELLINGS: dict[str, Callable[..., Array]] = {
    "chain": lambda a, b, c, d: a * b + c * d,
    "scale_bias": lambda x, s, b: jax.nn.relu(x * s + b),
    "transpose_add": lambda a, b: b + a.T,
    "hwc_to_chw": lambda x, m, s: (x.transpose(2, 0, 1).astype(jnp.float32) - m) * s,
    "stencil": lambda u: (
        u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]
    ),
    "rope": rope,
    "fir": lambda x, w: sum(x[k : k + len(x) - 30] * w[k] for k in range(31)),
    "max_pool": lambda x: functools.reduce(
        jnp.maximum, (x[..., i : i + 109 : 2, j : j + 109 : 2] for i, j in taps(3))
    ),
    "im2col": im2col,
    "col2im": lambda c: col2im(c, 56, 3, 1, 1),
    "col2im_s2": lambda c: col2im(c, 128, 4, 2, 1),
    "overlap_add": overlap_add,
    "patch_filter": patch_filter,
    "box3d": lambda x: sum(x[i : i + 126, j : j + 126, k : k + 126] for i, j, k in taps(3, 3)),
    "conv2d_dilated": dilated,
    "conv3d_dilated": dilated,
}


def contestants(name: str, arrays: list[np.ndarray]) -> Iterator[tuple[str, Callable[[], Any]]]:
    if name in SPELLINGS:
        compiled, inputs = jax.jit(SPELLINGS[name]), [jnp.asarray(array) for array in arrays]
        yield "JAX", lambda: compiled(*inputs).block_until_ready()


if __name__ == "__main__":
    report(contestants)
