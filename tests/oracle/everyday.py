"""PyTorch's meaning of each step in everyday.cpp, and NumPy's where it has none."""

import math
import random
from collections.abc import Callable
from functools import partial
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


def nanmin(a: Numbers, x: Tensor) -> Tensor:
    """The mean of the least numbers, so that they alone share the gradient."""
    y = with_gaps(x) + (math.inf if a[1] else 0)
    ties = y == torch.where(y.isnan(), math.inf, y).amin(a[0], keepdim=True)
    return torch.where(ties, y, 0).sum(a[0]) / ties.sum(a[0])


def nan_spread(spread: Callable, a: Numbers, x: Tensor) -> Tensor:
    lines = x.movedim(a[0], -1)
    each = [spread(line[line <= 1.5], correction=a[1]) for line in lines.flatten(0, -2)]
    return torch.stack(each).reshape(lines.shape[:-1])


def with_specials(x: Tensor) -> Tensor:
    return torch.where(x > 2, math.nan, torch.where(x.abs() > 1.5, x * math.inf, x))


def classes(x: Tensor) -> Tensor:
    return weighted(x.isfinite(), x.isinf(), x.signbit(), x.nan_to_num(3, 5, -7))


def whole(x: Tensor, scale: int) -> Tensor:
    return (x * scale).int()


def tolerances(shape: Numbers) -> tuple[Numbers, Numbers]:
    return [near(0, 4), near(0, 4)], stretchy(shape)


def steps() -> Numbers:
    start, step = random.randint(-30, 30), random.choice([-1, 1]) * near(1, 7)
    return [start, start + step * near(0, 40) + random.randint(-2, 2), step]


def median_filter(a: Numbers, x: Tensor) -> Tensor:
    distinct = x + torch.arange(x.numel()).double().reshape(x.shape) / 2**20
    padded = bordered([a[1] // 2] * 2 + [a[0] // 2] * 2 + [len(BORDERS)], distinct)
    return padded.unfold(1, a[0], 1).unfold(2, a[1], 1).flatten(-2).median(-1).values


def map_lines(a: Numbers, x: Tensor) -> Tensor:
    lines = np.apply_along_axis(lambda line: np.resize(line.cumsum(), a[1]), a[0], x.numpy())
    return torch.from_numpy(lines)


def model(a: Numbers, x: Tensor, w: Tensor) -> Tensor:
    def loss(weights: list[Tensor]) -> Tensor:
        h = x
        for weight in weights:
            h = (h @ weight).tanh()
        return h.square().sum()

    gradients, value = torch.func.grad_and_value(loss)([w / (k + 2) for k in range(a[0])])
    return torch.cat([value[None], *(each.flatten() for each in gradients)])


def sizes(rank: int) -> Numbers:
    return [random.randint(1, 9) for _ in range(rank)]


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


def plain(run: Callable, draw: Callable = lambda s: [], rank: int = 2, **options: Any) -> Operation:
    """A step that has no gradient."""
    return op(run, draw, rank, gradient_rank=None, **options)


def made(run: Callable, draw: Callable) -> Operation:
    """A step that makes an array from its arguments alone."""
    return plain(lambda a, _: run(*a), lambda _: draw(), 0)


def two_sizes() -> Numbers:
    return [near(0, 12), near(0, 40)]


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
    "nanstddev": op(partial(nan_spread, torch.std), first_shape=long_lines),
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
    "nanmin": op(nanmin, lambda s: [dim(s), random.randint(0, 1)]),
    "nanvar": op(partial(nan_spread, torch.var), first_shape=long_lines),
    "of_all": op(
        lambda a, x: weighted(torch.linalg.vector_norm(x), x.count_nonzero(), x.nansum()), rank=2
    ),
    "quantile_of_all": plain(lambda a, x: x.quantile(a[0] / 8), lambda s: [near(0, 8)]),
    "layer_norm_along": op(
        lambda a, x: F.layer_norm(x.movedim(a[0], -1), [x.size(a[0])], eps=a[1] / 8).movedim(
            -1, a[0]
        ),
        lambda s: [dim(s), random.randint(1, 4)],
    ),
    "median_filter": op(
        median_filter, first_shape=lambda _: (sizes(3), [near(1, 5), random.randint(1, 5)])
    ),
    "map_lines": plain(map_lines, first_shape=lambda _: (sizes(2), [near(-2, 1), near(0, 20)])),
    "model": plain(model, lambda s: ([random.randint(1, 4)], [near(s[1], s[1]), s[1]])),
    "modulo": op(lambda a, x, y: x % (y + 0.0625), pair, 2),
    "shift_left": plain(lambda a, x, y: whole(x, 8) << whole(y, 16), pair),
    "shift_right": plain(lambda a, x, y: whole(x, 800) >> whole(y, 16), pair),
    "logic": plain(
        lambda a, x, y: (x > 0).logical_and(y > -1).logical_or(x < y - 2),
        pair,
    ),
    "classes": op(lambda a, x: classes(x + (with_specials(x) - x).detach()), rank=2),
    "isclose": plain(
        lambda a, x, y: with_specials(x).isclose(with_specials(y), a[0] / 4, a[1] / 4), tolerances
    ),
    "allclose": plain(
        lambda a, x, y: torch.tensor(x.allclose(x + y / 4, a[0] / 4, a[1] / 4)), tolerances
    ),
    "equal": plain(
        lambda a, x: torch.tensor(x.equal(x.narrow(0, 0, a[0]).clamp(max=a[1]))),
        lambda s: [random.choice([s[0], s[0], 1]), random.choice([2, 3, 3])],
    ),
    "meshgrid": op(
        lambda a, x, y: weighted(*torch.meshgrid(x, y, indexing="ij")), lambda s: ([], sizes(1)), 1
    ),
    "likes": op(
        lambda a, x: x * weighted(torch.zeros_like(x), torch.ones_like(x), torch.full_like(x, *a)),
        lambda s: [random.randint(-9, 9)],
        2,
    ),
    "full_like_bytes": plain(
        lambda a, x: torch.full_like(x.to(torch.int8), *a), lambda s: [random.randint(-200, 200)]
    ),
    "arange_whole": made(torch.arange, steps),
    "arange_tenths": made(lambda *a: torch.arange(*(n / 10 for n in a), dtype=torch.double), steps),
    "linspace": made(
        lambda first, last, n: torch.linspace(first / 10, last / 10, n, dtype=torch.double),
        lambda: [*steps()[:2], random.choice([near(0, 2), near(0, 70)])],
    ),
    "eye": made(torch.eye, two_sizes),
    "square_eye": made(torch.eye, lambda: [near(0, 20)]),
    # Only the sizes, the ranges and the refusals of these are PyTorch's.
    "empty": made(lambda *a: torch.empty(a).fill_(1), two_sizes),
    "rand": made(lambda *a: torch.rand(a).floor(), two_sizes),
    "randn": made(lambda *a: torch.randn(a).isfinite(), two_sizes),
    "randint": made(
        lambda low, count, *a: (torch.randint(low, low + count, a) - low) // count,
        lambda: [random.randint(-9, 9), near(1, 5), *two_sizes()],
    ),
}
