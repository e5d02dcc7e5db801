"""The pipelines in JAX."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from program_inputs import BINOMIAL_5, Spelling, report
from sliced_programs import Library, Table, heat_step, repeated, shifts


def edge(x: Array, axis: int, cells: int) -> Array:
    return jnp.pad(x, [(cells, cells) if a == axis else (0, 0) for a in range(x.ndim)], "edge")


def conv(x: Array, w: Array, padding: int, groups: int) -> Array:
    around = [(padding, padding)] * 2
    return lax.conv_general_dilated(x, w, (1, 1), around, feature_group_count=groups)


def local_attention(q: Array, k: Array, v: Array) -> Array:
    keys, values = (shifts(jnp.pad(x, ((0, 0), (16, 16), (0, 0))), 1, 33) for x in (k, v))
    weights = jax.nn.softmax(jnp.stack([(q * key).sum(-1) for key in keys], -1) * 0.125)
    return sum(weights[..., i, None] * value for i, value in enumerate(values))


def norm_gelu(x: Array, g: Array, b: Array) -> Array:
    normed = (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)
    return jax.nn.gelu(normed * g + b, approximate=False)


def awaited(name: str, function: Callable[..., Any]) -> Spelling:
    return Spelling("JAX", name, lambda *inputs: jax.block_until_ready(function(*inputs)))


JAX = Library(jnp, edge, conv, jax.grad)
PIPELINES: Table = JAX.programs() | {
    "blur_u8": [lambda x: (JAX.blur(x.astype(jnp.float32), BINOMIAL_5) + 0.5).astype(jnp.uint8)],
    "attention": [lambda q, k, v: jax.nn.softmax(q @ k.transpose(0, 2, 1) * 0.125) @ v],
    "local_attention": [local_attention],
    "norm_gelu": [norm_gelu],
}

if __name__ == "__main__":
    spellings = [awaited(name, jax.jit(f)) for name, row in PIPELINES.items() for f in row]
    # Each time step is compiled alone.
    spellings.append(awaited("heat_steps", repeated(jax.jit(heat_step), 8)))
    report(spellings, jnp.asarray)
