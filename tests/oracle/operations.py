"""PyTorch's meaning of each step in tests/programs, and how to draw its arguments."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F

BORDERS = ["reflect", "replicate", "circular"]


@dataclass
class Operation:
    run: Callable
    # From the first operand's shape to the arguments, or to them and the other operands' shapes.
    draw: Callable = lambda s: []
    ranks: range = field(default_factory=lambda: range(7))
    gradient_rank: int | None = 3
    # Draws the first operand's shape too, for operations that few shapes suit.
    first_shape: Callable | None = None


def near(low, high):
    """An integer of the range, or now and then one just outside it."""
    if high < low or random.random() < 0.04:
        return random.choice([low - 1, high + 1])
    return random.randint(low, high)


def dim(shape, extra=0):
    rank = max(len(shape) + extra, 1)
    return near(-rank, rank - 1)


def along(draw):
    def arguments(shape):
        d = dim(shape)
        return [d, *draw(shape[d % len(shape)] if shape else 1)]

    return arguments


def stretchy(shape):
    return [random.choice([n, n, n, 1]) + (random.random() < 0.03) for n in shape]


def expansion(shape):
    return [random.choice([-1, near(0, 4) if n == 1 else near(n, n)]) for n in shape]


def factors(count, rank):
    result = []
    for _ in range(rank - 1):
        result.append(random.choice([d for d in range(1, count + 1) if count % d == 0] or [0, 2]))
        count //= result[-1] or 1
    result += [near(count, count)] * (rank > 0)
    random.shuffle(result)
    if result and random.random() < 0.3:
        result[0] = -1
    return result


def on_last_axis(x, d, pad):
    moved = x.movedim(d, -1)
    rows = pad(moved.reshape(math.prod(moved.shape[:-1]), 1, moved.shape[-1]))
    return rows.reshape(*moved.shape[:-1], rows.shape[-1]).movedim(-1, d)


def clamp(x, low, high):
    """At a bound all of the gradient goes to `x`, as it did up to PyTorch 2.13."""
    return torch.where((low <= x) & (x <= high), x, x.clamp(low, high))


def window(k):
    draws = [(1, 3), (1, 3), (0, 2), (1, 2)]
    return [near(low, high) for low, high in draws for _ in range(k)]


def groups_of(a, k):
    return [a[i * k : (i + 1) * k] for i in range(len(a) // k)]


def block_counts(a, k, sizes):
    axes = zip(*groups_of(a, k)[:4], sizes, strict=True)
    return [(n + 2 * p - d * (w - 1) - 1) // max(s, 1) + 1 for w, s, p, d, n in axes]


def windows(x, a, k, mode="constant"):
    kernel, stride, padding, dilation = groups_of(a[: 4 * k], k)
    if min(kernel + stride + dilation) < 1 or min(padding) < 0:
        raise RuntimeError("F.unfold refuses these")
    for i in range(k):
        x = on_last_axis(x, i - k, lambda rows, p=padding[i]: F.pad(rows, (p, p), mode))
    first = x.dim() - k
    for i in range(k):
        x = x.unfold(first + i, dilation[i] * (kernel[i] - 1) + 1, stride[i])[..., :: dilation[i]]
    return x


def im2col(x, a, k):
    if k == 2 or 0 in x.shape[-k - 1 :]:
        return F.unfold(x, a[0:2], stride=a[2:4], padding=a[4:6], dilation=a[6:8])
    taps_first = windows(x, a, k).movedim(list(range(-k, 0)), list(range(-2 * k, -k)))
    return taps_first.flatten(-2 * k - 1, -k - 1).flatten(-k)


def merge(x, a, k, how):
    sizes = [*x.shape[: -2 * k], *a[4 * k :]]
    cells = windows(torch.arange(1, math.prod(sizes) + 1).reshape(sizes), a, k)
    if cells.shape != x.shape:
        raise RuntimeError("not the windows of these sizes")
    # A start of infinity keeps the cells' initial values out of the ties.
    start = {"amax": -math.inf, "amin": math.inf}.get(how, 0.0)
    blank = torch.full((math.prod(sizes) + 1,), start, dtype=x.dtype)
    merged = blank.scatter_reduce(0, cells.flatten(), x.flatten(), how, include_self=False)
    return torch.where(merged.isinf(), 0, merged)[1:].reshape(sizes)


def col2im(x, a, k):
    if k == 2 or 0 in x.shape[-2:]:
        return F.fold(x, a[8:10], a[0:2], stride=a[2:4], padding=a[4:6], dilation=a[6:8])
    apart = x.unflatten(-1, block_counts(a, k, a[4 * k :])).unflatten(-k - 1, [-1, *a[:k]])
    return merge(apart.movedim(list(range(-k, 0)), list(range(-2 * k, -k))), a, k, "sum")


def merge_case(k, columns):
    def draw(rank):
        a = window(k) + [random.randint(2, 7) for _ in range(k)]
        blocks = [max(near(b, b), 1) for b in block_counts(a, k, a[4 * k :])]
        kernel = [max(w, 1) for w in a[:k]]
        lead = [random.randint(1, 3) for _ in range(rank - (2 if columns else 2 * k))]
        last = [2 * math.prod(kernel), math.prod(blocks)] if columns else blocks + kernel
        return lead + last, a

    return draw


def unfold_backward_case(rank):
    sizes = [random.randint(1, 7) for _ in range(rank - 1)]
    d = random.randrange(max(rank - 1, 1))
    a = [d, random.randint(1, sizes[d] if sizes else 1), random.randint(1, 3)]
    return list(torch.empty(sizes).unfold(*a).shape), a + sizes


def conv_options(a, k):
    stride, padding, dilation = groups_of(a[: 3 * k], k)
    if min(stride + dilation) < 1:
        raise RuntimeError("PyTorch skips this check for an empty batch")
    return {"stride": stride, "padding": padding, "dilation": dilation, "groups": a[3 * k]}


def conv_case(k, form):
    def draw(_rank):
        groups = random.choice([1, 1, 2, 3])
        inputs, outputs = random.choice([1, 2, 5]), random.choice([1, 3, 8])
        geometry = window(k)
        a = [*geometry[k:], near(groups, groups)]
        spatial = [random.randint(3, 40 // k**2 + 3) for _ in range(k)]
        x = [random.choice([0, 1, 1, 1, 2, 2]), max(near(*[groups * inputs] * 2), 1), *spatial]
        w = [groups * outputs, inputs, *geometry[:k]]
        g = [x[0], w[0], *(max(near(b, b), 1) for b in block_counts(geometry, k, spatial))]
        bias = [max(near(w[0], w[0]), 1)] + [1] * (k + 1)
        return {
            "conv": (x, (a, w, bias)),
            "conv_unbatched": ([1, *x[1:]], (a, w)),
            "conv_transpose": (g, (a + [near(0, 1) for _ in range(k)], w, [x[1], *bias[1:]])),
            "conv_backward_input": ([max(g[0], 1), *g[1:]], (a + [max(x[0], 1), *x[1:]], w)),
            "conv_backward_weight": ([max(g[0], 1), *g[1:]], (a + w, [max(x[0], 1), *x[1:]])),
        }[form]

    return draw


def conv_backward(k, g, x, w, a, wanted):
    """Through autograd, which checks the gradient's shape as the direct call does not."""
    inputs = [x.requires_grad_(), w.requires_grad_()]
    y = getattr(F, f"conv{k}d")(*inputs, **conv_options(a, k))
    if y.shape != g.shape:
        raise RuntimeError("not the output's shape")
    return torch.autograd.grad(y, inputs[wanted], g)[0]


def convolutions(k):
    forward, transposed = getattr(F, f"conv{k}d"), getattr(F, f"conv_transpose{k}d")

    def blank(a):
        return torch.zeros(a[3 * k + 1 :], dtype=torch.double)

    runs = {
        "conv": lambda a, x, w, b: forward(x, w, b.flatten(), **conv_options(a, k)),
        "conv_transpose": lambda a, x, w, b: transposed(
            x, w, b.flatten(), output_padding=a[3 * k + 1 :], **conv_options(a, k)
        ),
        "conv_unbatched": lambda a, x, w: forward(x[0], w, **conv_options(a, k)),
        "conv_backward_input": lambda a, g, w: conv_backward(k, g, blank(a), w, a, 0),
        "conv_backward_weight": lambda a, g, x: conv_backward(k, g, x, blank(a), a, 1),
    }
    return {
        f"{form}{k}": Operation(
            run,
            ranks=range(k + 2, k + 3),
            gradient_rank=k + 2 if form in ("conv", "conv_transpose") else None,
            first_shape=conv_case(k, form),
        )
        for form, run in runs.items()
    }


def pair(shape):
    return [], stretchy(shape)


def product_partner(shape):
    depth = near(shape[-1], shape[-1])
    return [], [depth] if len(shape) == 1 else [*stretchy(shape[:-2]), depth, random.randint(1, 9)]


def cat_partner(shape):
    d = dim(shape)
    other = [near(n, n) for n in shape]
    other[d % len(shape)] = random.randint(1, 4)
    return [d], other


def piece(shape):
    return [near(1, 4), dim(shape), near(-1, 1)]


def complex_mix(x, y):
    z = torch.complex(*torch.broadcast_tensors(x, y + 0.0625))
    return (z.conj() / z.square()).imag + z.abs() * z.exp().real


def two_dims(shape):
    return [dim(shape), dim(shape)]


def one_dim(shape):
    return [dim(shape)]


def padding(low, mode):
    return along(lambda n: [near(low, 3), near(low, 3), random.randint(0, mode)])


Op = Operation
R = range
MOVES = {
    "narrow": Op(
        lambda a, x: x.narrow(*a), along(lambda n: [near(-1, n // 2), near(0, n // 2 + 1)]), R(1, 7)
    ),
    "select": Op(lambda a, x: x.select(*a), along(lambda n: [near(-n, n - 1)]), R(1, 7)),
    "slice": Op(
        lambda a, x: torch.ops.aten.slice(x, *a),
        along(lambda n: [near(-n - 1, 1), random.choice([-1, n, n + 2]), near(1, 3)]),
        R(1, 7),
    ),
    "transpose": Op(lambda a, x: x.transpose(*a), two_dims),
    "movedim": Op(lambda a, x: x.movedim(*a), two_dims),
    "flip": Op(lambda a, x: x.flip(a), one_dim),
    "unsqueeze": Op(lambda a, x: x.unsqueeze(*a), lambda s: [dim(s, 1)], R(6)),
    "squeeze": Op(lambda a, x: x.squeeze(*a).view(x.select(*a, 0).shape), one_dim, R(1, 7)),
    "diagonal": Op(lambda a, x: x.diagonal(*a), lambda s: [near(-2, 2), *two_dims(s)], R(2, 7)),
    "unfold": Op(lambda a, x: x.unfold(*a), along(lambda n: [near(0, n), near(1, 3)]), R(6)),
    "permute": Op(
        lambda a, x: x.permute(a), lambda s: [near(d, d) for d in random.sample(R(len(s)), len(s))]
    ),
    "expand": Op(lambda a, x: x.expand(a), expansion),
    "expand_more": Op(lambda a, x: x.expand(a), lambda s: [near(0, 3), *expansion(s)], R(5)),
    "flatten": Op(lambda a, x: x.flatten()),
    "flatten_last": Op(lambda a, x: x.flatten(-2), ranks=R(2, 7)),
    "unflatten": Op(lambda a, x: x.unflatten(a[0], a[1:]), along(lambda n: factors(n, 2)), R(1, 6)),
    "reshape": Op(
        lambda a, x: x.reshape(a),
        lambda s: factors(math.prod(s), random.randint(0, 4)),
        gradient_rank=None,
    ),
    "chunk": Op(lambda a, x: x.chunk(a[0], a[1])[a[2]], piece, R(1, 5)),
    "split": Op(lambda a, x: x.split(a[0], a[1])[a[2]], piece, R(1, 5)),
    "roll": Op(
        lambda a, x: x.movedim(a[1], a[1]).roll(*a), lambda s: [near(-9, 9), dim(s)], R(1, 7)
    ),
    "pad": Op(
        lambda a, x: on_last_axis(x, a[0], lambda r: F.pad(r, a[1:3], value=a[3])),
        padding(-1, 2),
        R(1, 7),
    ),
    "border": Op(
        lambda a, x: on_last_axis(x, a[0], lambda r: F.pad(r, a[1:3], BORDERS[a[3]])),
        padding(0, 2),
        R(1, 7),
    ),
    "index_select": Op(
        lambda a, x: x.index_select(a[0], torch.tensor(a[1:], dtype=torch.long)),
        along(lambda n: [abs(near(0, n - 1)) for _ in range(random.randint(0, 5))]),
        R(1, 7),
    ),
    "cat": Op(lambda a, x, y: torch.cat([x, y], *a), cat_partner, R(1, 7)),
    "stack": Op(
        lambda a, x, y: torch.stack([x, x], *a) + y.unsqueeze(*a), lambda s: ([dim(s, 1)], s), R(5)
    ),
    "copies": Op(lambda a, x: x.clone().contiguous(), ranks=R(5)),
}

WINDOWS = {
    **{
        f"im2col{k}": Op(
            lambda a, x, k=k: im2col(x, a, k), lambda s, k=k: window(k), R(k + 1, k + 3), k + 1
        )
        for k in (1, 2, 3)
    },
    **{
        f"col2im{k}": Op(
            lambda a, x, k=k: col2im(x, a, k),
            ranks=R(2, 4),
            gradient_rank=2,
            first_shape=merge_case(k, True),
        )
        for k in (1, 2, 3)
    },
    "windows1": Op(lambda a, x: windows(x, a, 1), lambda s: window(1), R(1, 6), 2),
    "windows2": Op(lambda a, x: windows(x, a, 2), lambda s: window(2), R(2, 5)),
    "border_windows2": Op(
        lambda a, x: windows(x, a, 2, BORDERS[a[8]]),
        lambda s: [*window(2), random.randrange(3)],
        R(2, 5),
    ),
    **{
        f"merge_{how.removeprefix('a')}{k}": Op(
            lambda a, x, k=k, how=how: merge(x, a, k, how),
            ranks=R(2 * k, 6),
            gradient_rank=2 * k + 1,
            first_shape=merge_case(k, False),
        )
        for how, k in [("sum", 1), ("sum", 2), ("mean", 2), ("amax", 1), ("amin", 2)]
    },
    "unfold_backward": Op(
        lambda a, x: torch.ops.aten.unfold_backward(x, a[3:], *a[:3]),
        ranks=R(1, 6),
        first_shape=unfold_backward_case,
    ),
}

TWO = R(2, 3)
ARITHMETIC = {
    "add": Op(lambda a, x, y: x + y, pair, gradient_rank=2),
    "subtract": Op(lambda a, x, y: x - y, pair, gradient_rank=2),
    "multiply": Op(lambda a, x, y: x * y, pair, gradient_rank=2),
    "relu": Op(lambda a, x: x.relu(), gradient_rank=2),
    "divide": Op(lambda a, x, y: x / (y + 0.0625), pair, TWO, 2),
    "maximum": Op(lambda a, x, y: x.maximum(y), pair, TWO, 2),
    "minimum": Op(lambda a, x, y: x.minimum(y), pair, TWO, 2),
    "pow": Op(lambda a, x, y: (x.abs() + 0.5) ** y, pair, TWO, 2),
    "remainder": Op(lambda a, x, y: x.remainder(y + 0.0625), pair, TWO, 2),
    "where": Op(lambda a, x, y: torch.where(x > y, -x, y), pair, TWO, 2),
    "clamp": Op(
        lambda a, x, y, z: clamp(x, y, z + 0.0625), lambda s: (*pair(s), stretchy(s)), TWO, 2
    ),
    "complex": Op(lambda a, x, y: complex_mix(x, y), pair, TWO, 2),
    "roots": Op(lambda a, x: (x.square() + 1).sqrt() + (x + 3).rsqrt(), ranks=TWO, gradient_rank=2),
    "exp_log": Op(lambda a, x: x.exp() + (x + 3).log(), ranks=TWO, gradient_rank=2),
    "sin_cos": Op(lambda a, x: x.sin() + 2 * x.cos(), ranks=TWO, gradient_rank=2),
    "squashes": Op(
        lambda a, x: x.tanh() + 2 * x.erf() + 4 * x.sigmoid(), ranks=TWO, gradient_rank=2
    ),
    "roundings": Op(
        lambda a, x: x * (x.floor() + 2 * x.ceil() + 4 * x.round() + x.detach() // 0.75),
        ranks=TWO,
        gradient_rank=2,
    ),
}

REDUCTIONS = {
    "sum": Op(lambda a, x: x.sum(a), one_dim),
    "sum_keep": Op(lambda a, x: x.sum(a, True), one_dim),
    "sum_two": Op(lambda a, x: x.sum(a), two_dims, R(2, 7)),
    "amax_keep": Op(lambda a, x: x.amax(a, True), one_dim),
    "cumsum": Op(lambda a, x: x.cumsum(*a), one_dim),
    "sum_all": Op(lambda a, x: x.sum(), ranks=R(4)),
    "amin_all": Op(lambda a, x: x.amin(), ranks=R(4)),
    "mean": Op(lambda a, x: x.mean(a), one_dim, R(4)),
    "prod": Op(lambda a, x: x.prod(*a), one_dim, R(4)),
    "var": Op(
        lambda a, x: x.var(a[0], correction=a[1]), lambda s: [dim(s), random.randint(0, 1)], R(4)
    ),
    "stddev_two": Op(lambda a, x: x.std(a, keepdim=True), two_dims, R(2, 4)),
    "softmax": Op(lambda a, x: x.movedim(a, a).softmax(*a), one_dim, R(4)),
    "any": Op(lambda a, x: (x > 1).any(*a).double(), one_dim, R(4), None),
    "all": Op(lambda a, x: (x > -1).all(*a).double(), one_dim, R(4), None),
    "argmax": Op(lambda a, x: x.argmax(*a).double(), one_dim, R(4), None),
    "argmin_keep": Op(lambda a, x: x.argmin(*a, True).double(), one_dim, R(4), None),
    "argmax_all": Op(lambda a, x: x.argmax().double(), ranks=R(4), gradient_rank=None),
}

PRODUCTS = {
    **convolutions(1),
    **convolutions(2),
    **convolutions(3),
    "matmul": Op(lambda a, x, y: x @ y, product_partner, R(1, 6)),
    "vector_matmul": Op(
        lambda a, x, y: x.flatten() @ y, lambda s: ([], [*s[:-2], math.prod(s), 3]), R(2, 4)
    ),
    "matmul_vector": Op(
        lambda a, x, y: x @ y.flatten(), lambda s: ([], [1] * (len(s) - 1) + s[-1:]), R(2, 4)
    ),
    "einsum_batch": Op(
        lambda a, x, y: torch.einsum("bij,bjk->kbi", x, y), product_partner, R(3, 4)
    ),
    "einsum_dots": Op(
        lambda a, x, y: torch.einsum("...ja, ...jB", x, y),
        lambda s: ([], [*stretchy(s[:-1]), 7]),
        R(2, 5),
    ),
    "einsum_trace": Op(
        lambda a, x: torch.einsum("iji->j", x),
        ranks=R(3, 4),
        first_shape=lambda _: ([4, near(1, 5), near(4, 4)], []),
    ),
    "einsum_three": Op(
        lambda a, x, y, z: torch.einsum("ij,jk,kl->il", x, y, z),
        lambda s: ([], [s[1], 4], [near(4, 4), 6]),
        TWO,
        2,
    ),
}

OPERATIONS = MOVES | WINDOWS | ARITHMETIC | REDUCTIONS | PRODUCTS
