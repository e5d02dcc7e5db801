"""The layers of programs/layers.cpp in eager PyTorch. Each argument is the shape of one."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch
import torch.nn.functional as F
from program_inputs import checksum, noise
from torch import Tensor


def time_pass(call: Callable[[], Tensor]) -> None:
    digest = checksum(call())
    times: list[float] = []
    while sum(times) < 30 or len(times) < 5:
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1000)
    print(json.dumps({"milliseconds": statistics.median(times), "digest": digest}))


def time_layer(shape: str) -> None:
    batch, inputs, outputs, side, kernel, stride, groups = map(int, shape.split())
    x = torch.from_numpy(noise(1, batch, inputs, side, side))
    w = torch.from_numpy(noise(2, outputs, inputs // groups, kernel, kernel))
    steps, padding = [stride] * 2, [kernel // 2] * 2

    def forward() -> Tensor:
        return F.conv2d(x, w, None, steps, padding, 1, groups)

    g = torch.from_numpy(noise(3, *forward().shape))

    def backward(which: int) -> Tensor:
        wanted = [which == 0, which == 1, False]
        return torch.ops.aten.convolution_backward(
            g, x, w, None, steps, padding, [1, 1], False, [0, 0], groups, wanted
        )[which]

    time_pass(forward)
    time_pass(lambda: backward(0))
    time_pass(lambda: backward(1))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        time_layer(argument)
