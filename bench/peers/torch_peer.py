"""Eager PyTorch and `torch.compile`. Each workload has one or more spellings; the best counts."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
import torch._inductor.cpu_vec_isa
import torch.nn.functional as F
from torch import Tensor
from workloads import report

aten = torch.ops.aten


def stencil(u: Tensor) -> Tensor:
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]


def rope(x: Tensor, c: Tensor, s: Tensor) -> Tensor:
    low, high = x.chunk(2, -1)
    return x * c + torch.cat([-high, low], -1) * s


def overlap_add_by_shifts(f: Tensor, w: Tensor) -> Tensor:
    quarters = (f * w).view(8192, 4, 256)
    return sum(F.pad(quarters[:, k], (0, 0, k, 3 - k)) for k in range(4)).flatten()


def box3d_by_axes(x: Tensor) -> Tensor:
    for dim in range(3):
        x = x.narrow(dim, 0, 126) + x.narrow(dim, 1, 126) + x.narrow(dim, 2, 126)
    return x


def max_pool_by_shifts(x: Tensor) -> Tensor:
    rows = x[:, :, 0:109:2].maximum(x[:, :, 1:110:2]).maximum(x[:, :, 2:111:2])
    return rows[..., 0:109:2].maximum(rows[..., 1:110:2]).maximum(rows[..., 2:111:2])


SPELLINGS: dict[str, list[Callable[..., Tensor]]] = {
    "chain": [lambda a, b, c, d: a * b + c * d],
    "scale_bias": [lambda x, s, b: (x * s + b).relu_()],
    "transpose_add": [lambda a, b: b + a.t()],
    "hwc_to_chw": [lambda x, m, s: (x.permute(2, 0, 1).contiguous().float() - m) * s],
    "stencil": [stencil],
    "rope": [rope],
    "fir": [
        lambda x, w: (x.unfold(0, 31, 1) * w).sum(-1),
        lambda x, w: F.conv1d(x[None, None], w[None, None]),
        lambda x, w: sum(x[k : k + len(x) - 30] * w[k] for k in range(31)),
    ],
    "max_pool": [lambda x: F.max_pool2d(x, 3, 2), max_pool_by_shifts],
    "im2col": [lambda x: F.unfold(x, 3, padding=1)],
    "col2im": [lambda c: F.fold(c, (56, 56), 3, padding=1)],
    "col2im_s2": [lambda c: F.fold(c, (128, 128), 4, stride=2, padding=1)],
    "overlap_add": [
        lambda f, w: aten.unfold_backward(f * w, [8191 * 256 + 1024], 0, 1024, 256),
        overlap_add_by_shifts,
    ],
    "patch_filter": [lambda x, w, n: F.fold((F.unfold(x, 8) * w - 0.1).relu_(), (512, 512), 8) / n],
    "box3d": [
        lambda x: x.unfold(0, 3, 1).unfold(1, 3, 1).unfold(2, 3, 1).sum((3, 4, 5)),
        box3d_by_axes,
    ],
    "conv2d_dilated": [lambda x, w, b: F.conv2d(x, w, b, padding=2, dilation=2).relu_()],
    "conv3d_dilated": [lambda x, w, b: F.conv3d(x, w, b, padding=2, dilation=2).relu_()],
}

# `torch.compile` hands these to the same libraries.
EAGER_ONLY: dict[str, Callable[..., Tensor]] = {
    "conv_backward_input": lambda g, w: torch.nn.grad.conv2d_input(
        g.shape, w, g, padding=2, dilation=2
    ),
    "conv_backward_weight": lambda g, x: torch.nn.grad.conv2d_weight(
        x, (64, 64, 3, 3), g, padding=2, dilation=2
    ),
    "conv_stride2": lambda x, w: F.conv2d(x, w, stride=2, padding=1),
    "conv_3_channels": lambda x, w: F.conv2d(x, w, stride=2, padding=3),
    "conv_depthwise": lambda x, w: F.conv2d(x, w, padding=1, groups=128),
    "conv_transpose": lambda x, w: F.conv_transpose2d(x, w, stride=2, padding=1),
    "matmul": lambda a, b: a @ b,
}

COLUMN_MATRIX: dict[str, Callable[..., Tensor]] = {
    "conv2d_dilated": lambda x, w, b: aten.slow_conv_dilated2d(
        x, w, [3, 3], b, [1, 1], [2, 2], [2, 2]
    ).relu_(),
    "conv3d_dilated": lambda x, w, b: aten.slow_conv_dilated3d(
        x, w, [3] * 3, b, [1] * 3, [2] * 3, [2] * 3
    ).relu_(),
}


def contestants(name: str, arrays: list[np.ndarray]) -> Iterator[tuple[str, Callable[[], Any]]]:
    inputs = [torch.from_numpy(array).clone() for array in arrays]
    for peer, table in (("PyTorch", EAGER_ONLY), ("slow_conv", COLUMN_MATRIX)):
        if name in table:
            yield peer, functools.partial(table[name], *inputs)
    for spelling in SPELLINGS.get(name, []):
        yield "PyTorch", functools.partial(spelling, *inputs)
        yield "torch.compile", functools.partial(torch.compile(spelling, dynamic=False), *inputs)


def require_vector_code() -> None:
    if not torch._inductor.cpu_vec_isa.valid_vec_isa_list():
        raise SystemExit("torch.compile would emit scalar code, which is not its best")


if __name__ == "__main__":
    require_vector_code()
    with torch.no_grad():
        report(contestants)
