"""PyTorch's meaning of each step in everyday.cpp, and NumPy's where it has none."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from operations import BORDERS, Operation, dim, near, one_dim, pair, stretchy, two_dims, window
from torch import Tensor

Numbers = list[int]
LEFT_OUT = 99


def sliced(x: Tensor, axis: int, a: Numbers) -> Tensor:
    """PyTorch has no negative steps."""
    chosen = range(x.shape[axis])[slice(*(None if n == LEFT_OUT else n for n in a))]
    return x.index_select(axis, torch.tensor(chosen, dtype=torch.long))


def draw_slice(n: int) -> Numbers:
    ends = [random.choice([LEFT_OUT, LEFT_OUT, near(-n - 1, n + 1)]) for _ in range(2)]
    return [*ends, random.choice([-3, -2, -1, 1, 2, near(1, 3)])]


def patches(a: Numbers, x: Tensor) -> Tensor:
    apart = x.unflatten(2, [a[1], -1]).unflatten(1, [-1, a[0]])
    return apart.permute(1, 3, 0, 4, 2).flatten(3).flatten(0, 1)


def divisor(n: int) -> int:
    return random.choice([d for d in range(1, n + 1) if n % d == 0] * 4 + [5])


def bordered(a: Numbers, x: Tensor) -> Tensor:
    if a[4] < len(BORDERS):
        return F.pad(x, a[:4], BORDERS[a[4]])
    rows, columns = np.arange(x.shape[1]), np.arange(x.shape[2])
    return x[:, np.pad(rows, a[2:4], "symmetric")][..., np.pad(columns, a[0:2], "symmetric")]


def border_case(_rank: int) -> tuple[Numbers, Numbers]:
    mode = random.choice([0, 1, 2, 3, 3, 3])
    amounts = [random.randint(0, 9 if mode == 3 else 3) for _ in range(4)]
    return [random.randint(1, 6) for _ in range(3)], [*amounts, mode]


def complex_functions(x: Tensor) -> Tensor:
    z = x * (0.25 + 0.5j) + 0.03j
    return (z.tan() + z.asin() * z.acosh() + z.expm1() * z.log1p() + z.exp2() * z.log2()).angle()


def weighted(*terms: Tensor) -> Tensor:
    return torch.stack([term * 2**k for k, term in enumerate(torch.broadcast_tensors(*terms))]).sum(
        0
    )


def with_gaps(x: Tensor) -> Tensor:
    return torch.where(x > 1.5, math.nan, x)


def nanmax(a: Numbers, x: Tensor) -> Tensor:
    top = torch.where(x > 1.5, -math.inf, x).amax(a)
    return torch.where(top.isinf(), math.nan, top)


def nanstddev(a: Numbers, x: Tensor) -> Tensor:
    lines = x.movedim(a[0], -1)
    each = [line[line <= 1.5].std(correction=a[1]) for line in lines.flatten(0, -2)]
    return torch.stack(each).reshape(lines.shape[:-1])


def long_lines(_rank: int) -> tuple[Numbers, Numbers]:
    shape = [random.randint(5, 8) for _ in range(3)]
    return shape, [dim(shape), random.randint(0, 1)]


def pool_case(dilates: bool) -> tuple[Numbers, Numbers]:
    a = window(2)
    a[4:6] = [near(0, size // 2) for size in a[:2]]
    return [2, random.randint(3, 12), random.randint(3, 12)], a if dilates else [*a[:6], 1, 1]


def op(run: Callable, draw: Callable = lambda s: [], rank: int = 3, **options: Any) -> Operation:
    return Operation(
        run, draw, **{"ranks": range(rank, rank + 1), "gradient_rank": rank, **options}
    )


EVERYDAY = {
    "subscripts": op(
        lambda a, x: sliced(sliced(x, 0, a[:3])[:, None, a[3]], -1, a[4:]),
        lambda s: [*draw_slice(s[0]), near(-s[1], s[1] - 1), *draw_slice(s[2])],
    ),
    "patches": op(patches, lambda s: [divisor(s[1]), divisor(s[2])]),
    "pad_two": op(
        lambda a, x: F.pad(x, a[:4], value=a[4]), lambda s: [near(-1, 3) for _ in range(5)]
    ),
    "border_two": op(bordered, first_shape=border_case),
    "tile": op(lambda a, x: x.tile(a), lambda s: [near(1, 3), near(0, 3)], ranks=range(1, 4)),
    "repeat_interleave": op(lambda a, x: x.repeat_interleave(*a), lambda s: [near(0, 3), dim(s)]),
    "diff": op(lambda a, x: x.diff(dim=a[0]), one_dim),
    "triangles": op(lambda a, x: x.tril(a[0]).triu(a[1]), lambda s: [near(-1, 7), near(-7, 1)]),
    "arcs": op(lambda a, x: weighted(x.tan(), (x / 3).asin(), (x / 3).acos(), x.atan()), rank=2),
    "hyperbolics": op(
        lambda a, x: weighted(x.sinh(), x.cosh(), x.asinh(), (x + 4).acosh(), (x / 3).atanh()),
        rank=2,
    ),
    "powers_logs": op(
        lambda a, x: weighted(
            x.expm1(), x.exp2(), (x / 3).log1p(), (x + 3).log2(), (x + 3).log10()
        ),
        rank=2,
    ),
    "activations": op(
        lambda a, x: weighted(F.gelu(x), F.silu(x), F.softplus(x * 10), x.erfc()), rank=2
    ),
    "signs": op(
        lambda a, x: x * (x.trunc() + 2 * x.sign() + x.angle()) + x.reciprocal().nan_to_num(1, 2),
        rank=2,
    ),
    "pairs": op(
        lambda a, x, y: weighted(x.atan2(y), x.hypot(y + 0.0625), x.copysign(y), x.logaddexp(y)),
        pair,
        2,
    ),
    "lerp": op(lambda a, x, y, w: x.lerp(y, w), lambda s: (*pair(s), stretchy(s)), 2),
    "complex_functions": op(lambda a, x: complex_functions(x), rank=2),
    "logsumexp": op(lambda a, x: x.logsumexp(a), two_dims),
    "norm": op(lambda a, x: torch.linalg.vector_norm(x, dim=a, keepdim=True), one_dim),
    "count_nonzero": op(lambda a, x: x.count_nonzero(a).double(), one_dim, gradient_rank=None),
    "nansum": op(lambda a, x: with_gaps(x).nansum(a), one_dim),
    "nanmean": op(lambda a, x: with_gaps(x).nanmean(a), one_dim),
    "nanmax": op(nanmax, one_dim),
    "nanstddev": op(nanstddev, first_shape=long_lines),
    "log_softmax": op(lambda a, x: x.movedim(a, a).log_softmax(*a), one_dim),
    "layer_norm": op(lambda a, x: F.layer_norm(x, x.shape[1:])),
    # Rounding makes ties, whose first takes the gradient.
    "max_pool": op(
        lambda a, x: F.max_pool2d(x + (x.floor() - x).detach(), a[0:2], a[2:4], a[4:6], a[6:8]),
        first_shape=lambda _: pool_case(True),
    ),
    "avg_pool": op(
        lambda a, x: F.avg_pool2d(x, a[0:2], a[2:4], a[4:6]),
        first_shape=lambda _: pool_case(False),
    ),
}
