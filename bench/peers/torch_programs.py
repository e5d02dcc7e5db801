"""The whole programs in eager PyTorch and `torch.compile`. The known cliffs are eager only."""

import torch
import torch.nn.functional as F
from program_inputs import BINOMIAL_5, report, spellings_of
from sliced_programs import Library, Table, heat_step, repeated
from torch import Tensor
from torch_peer import require_vector_code


def edge(x: Tensor, axis: int, cells: int) -> Tensor:
    first, last = x.narrow(axis, 0, 1), x.narrow(axis, x.shape[axis] - 1, 1)
    return torch.cat([first] * cells + [x] + [last] * cells, axis)


def conv(x: Tensor, w: Tensor, padding: int, groups: int) -> Tensor:
    return F.conv2d(x, w, padding=padding, groups=groups)


def local_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    def near(x: Tensor) -> Tensor:
        return F.pad(x, (0, 0, 16, 16)).unfold(1, 33, 1)

    weights = ((q[..., None] * near(k)).sum(2) * 0.125).softmax(-1)
    return (weights[:, :, None] * near(v)).sum(-1)


def periodic_step(u: Tensor) -> Tensor:
    return (u.roll(1, 0) + u.roll(-1, 0) + u.roll(1, 1) + u.roll(-1, 1)) * 0.25


def cnn_step(a: Tensor, b: Tensor, c: Tensor, x: Tensor) -> tuple[Tensor, ...]:
    a, b, c = (w.detach().requires_grad_() for w in (a, b, c))
    h = F.max_pool2d(F.gelu(F.batch_norm(F.conv2d(x, a, padding=1), None, None, training=True)), 2)
    h = F.max_pool2d(F.gelu(F.conv2d(h, b, padding=1)), 2).flatten(1)
    loss = F.cross_entropy(F.layer_norm(h, (784,)) @ c, torch.arange(64) % 10)
    return torch.autograd.grad(loss, (a, b, c))


def max_pool_grad(x: Tensor, g: Tensor) -> tuple[Tensor, ...]:
    x = x.detach().requires_grad_()
    return torch.autograd.grad(F.max_pool2d(x, 2), x, g)


TORCH = Library(torch, edge, conv, torch.func.grad)
PIPELINES: Table = TORCH.programs() | {
    "blur_u8": [lambda x: (TORCH.blur(x.float(), BINOMIAL_5) + 0.5).to(torch.uint8)],
    "heat_steps": [repeated(heat_step, 8)],
    "rolling_std": [lambda x: x.unfold(1, 100, 1).std(-1)],
    "attention": [lambda q, k, v: F.scaled_dot_product_attention(q[None], k[None], v[None])[0]],
    "local_attention": [local_attention],
    "norm_gelu": [lambda x, g, b: F.gelu(F.layer_norm(x, (768,), g, b))],
}
KNOWN_CLIFFS: Table = {
    "cnn_step": [cnn_step],
    "depthwise_7": [lambda x, w: F.conv2d(x, w, padding=3, groups=384)],
    "depthwise_s2": [lambda x, w: F.conv2d(x, w, stride=2, padding=1, groups=144)],
    "matmul_narrow": [torch.matmul],
    "matmul_deep": [torch.matmul],
    "bmm_16": [torch.matmul],
    "conv_transpose_small": [lambda x, w: F.conv_transpose2d(x, w, stride=2, padding=1)],
    "cube": [lambda x: x.pow(3)],
    "softmax_causal": [lambda x: x.softmax(1)],
    "max_pool_grad": [max_pool_grad],
    "periodic_steps": [repeated(periodic_step, 10)],
}

if __name__ == "__main__":
    require_vector_code()
    report(spellings_of("PyTorch", PIPELINES | KNOWN_CLIFFS), torch.from_numpy)
    compiled: Table = {
        name: [torch.compile(function, dynamic=False) for function in row]
        for name, row in PIPELINES.items()
    }
    report(spellings_of("torch.compile", compiled), torch.from_numpy)
