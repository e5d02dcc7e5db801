"""The assorted programs in JAX."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax_programs import awaited
from program_inputs import report
from sliced_programs import shifts

Join = Callable[[Array, Array], Array]


def folded(x: Array, join: Join, size: int) -> Array:
    """Over square windows, an axis at a time."""
    for axis in (0, 1):
        x = functools.reduce(join, shifts(x, axis, size))
    return x


def edges(x: Array) -> Array:
    padded = jnp.pad(x, 1, "reflect")

    def slope(axis: int) -> Array:
        low, _, high = shifts(padded, axis, 3)
        first, middle, last = shifts(high - low, 1 - axis, 3)
        return first + 2 * middle + last

    return jnp.sqrt(slope(0) ** 2 + slope(1) ** 2)


def life(cells: Array) -> Array:
    cells &= 1
    for _ in range(4):
        around = folded(jnp.pad(cells, 1, "wrap"), jnp.add, 3) - cells
        cells = ((around == 3) | ((around == 2) & (cells == 1))).astype(jnp.uint8)
    return cells


def grey(x: Array) -> Array:
    return (0.25 * x[..., 0] + 0.625 * x[..., 1] + 0.125 * x[..., 2] + 0.5).astype(jnp.uint8)


def opening(x: Array) -> Array:
    eroded = folded(jnp.pad(x, 2, "edge"), jnp.minimum, 5)
    return folded(jnp.pad(eroded, 2, "edge"), jnp.maximum, 5)


def similarity(x: Array, y: Array) -> Array:
    mx, my, xx, yy, xy = (folded(e, jnp.add, 7) / 49 for e in (x, y, x * x, y * y, x * y))
    spread = xx - mx * mx + yy - my * my
    above = (2 * mx * my + 0.01) * (2 * (xy - mx * my) + 0.3)
    return above / ((mx * mx + my * my + 0.01) * (spread + 0.3))


def wave(now: Array) -> Array:
    before = now
    for _ in range(3):
        laplacian = -6 * now
        for axis in range(3):
            padded = jnp.pad(now, [(1, 1) if a == axis else (0, 0) for a in range(3)])
            low, _, high = shifts(padded, axis, 3)
            laplacian += low + high
        before, now = now, 2 * now - before + 0.1 * laplacian
    return now


def option_prices(spot: Array, strike: Array, years: Array) -> Array:
    def below(z: Array) -> Array:
        return 0.5 * (1 + lax.erf(z * 0.70710678))

    spread = 0.3 * jnp.sqrt(years)
    d = (jnp.log(spot / strike) + 0.065 * years) / spread
    return spot * below(d) - strike * jnp.exp(-0.02 * years) * below(d - spread)


def gated_norm(x: Array, gain: Array) -> Array:
    gate, value = jnp.split(x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6) * gain, 2, -1)
    return jax.nn.silu(gate) * value


def batch_norm(x: Array) -> Array:
    scale = lax.rsqrt(x.var((0, 2, 3), keepdims=True) + 1e-5)
    return jax.nn.relu((x - x.mean((0, 2, 3), keepdims=True)) * scale)


def column_softmax(x: Array) -> Array:
    return jax.nn.log_softmax(x, 0)


def best_cosine(x: Array, y: Array) -> Array:
    x, y = (e / jnp.sqrt((e * e).sum(-1, keepdims=True)) for e in (x, y))
    return (x @ y.T).max(1)


def normals(a: Array, b: Array) -> Array:
    cross = jnp.cross(a, b)
    return cross * lax.rsqrt((cross * cross).sum(-1, keepdims=True) + 1e-9)


def density(at: Array, samples: Array) -> Array:
    return jnp.exp((at[:, None] - samples) ** 2 * -50).mean(1)


def rolling_score(x: Array) -> Array:
    recent = shifts(x, 1, 21)
    mean = sum(recent) / 21
    return (recent[-1] - mean) / jnp.sqrt(sum((value - mean) ** 2 for value in recent) / 20)


PROGRAMS: list[Callable[..., Array]] = [
    *(edges, life, grey, opening, similarity, wave, option_prices),
    *(gated_norm, batch_norm, column_softmax, best_cosine, normals, density, rolling_score),
]

if __name__ == "__main__":
    report([awaited(program.__name__, jax.jit(program)) for program in PROGRAMS], jnp.asarray)
