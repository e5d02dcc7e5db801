"""Writes what PyTorch and NumPy give for the words that index by data. Run `./dev oracle`.

A case is a word, with `'` for its gradients, and the numbers that indexing.cpp reads in turn.
"""

import math
import random
import warnings
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from generate import HERE, REFUSALS, digest, make_input, refusals, words
from operations import near
from torch import Tensor

# By the value of `pl::border`. -1 stands for the fill value, and -2 for no mode.
PAD_MODES = {-1: "constant", 0: "reflect", 1: "edge", 2: "wrap", 3: "symmetric"}
GRID_MODES = {-1: "zeros", 0: "reflection", 1: "border"}


class Case:
    """Notes each number that it draws."""

    def __init__(self) -> None:
        self.numbers: list[int] = []
        self.inputs: list[Tensor] = []

    def note(self, number: int) -> int:
        self.numbers.append(number)
        return number

    def sizes(self, shape: Sequence[int]) -> list[int]:
        return [self.note(max(n, 0)) for n in shape]

    def values(self, shape: Sequence[int]) -> Tensor:
        self.inputs.append(make_input(self.sizes(shape), len(self.inputs)).requires_grad_())
        return self.inputs[-1]

    def indices(self, shape: Sequence[int], low: int, high: int) -> Tensor:
        shape = self.sizes(shape)
        i = torch.arange(math.prod(shape))
        low, count = self.note(low), self.note(max(high - low + 1, 1))
        return (low + (i * i * 5 + i * 3 + i // 3) % count).reshape(shape)


def random_shape(rank: int) -> list[int]:
    shape = [0 if random.random() < 0.02 else random.randint(1, 5) for _ in range(rank)]
    shape[random.randrange(rank)] *= random.choice([1, 4, 19])
    return shape


def no_larger(shape: Sequence[int], dim: int) -> list[int]:
    result = [random.choice([n, n, near(1, n)]) for n in shape]
    result[dim % len(shape)] = random.randint(1, 40)
    return result


def strays() -> int:
    return int(random.random() < 0.1)


def from_end(indices: Tensor, extent: int) -> Tensor:
    return torch.where((indices < 0) & (indices >= -extent), indices + extent, indices)


def gather_with_mode(case: Case, x: Tensor, dim: int, shape: Sequence[int]) -> Tensor:
    """`x` has one axis for `take`."""
    extent = x.shape[dim % x.dim()]
    mode = case.note(random.choice([-2, -2, -2, *PAD_MODES]) if extent else -2)
    reach = strays() if mode == -2 else 3 * extent
    indices = case.indices(shape, -extent - reach * random.randint(0, 1), extent - 1 + reach)
    if mode == -2:
        return x.take(indices) if x.dim() == 1 else x.gather(dim, from_end(indices, extent))
    options = {"constant_values": -1} if mode == -1 else {}
    padded = torch.from_numpy(np.pad(np.arange(extent), 4 * extent, PAD_MODES[mode], **options))
    places = padded[indices + 4 * extent]
    found = x.take(places) if x.dim() == 1 else x.gather(dim, places.clamp(min=0))
    return torch.where(places < 0, 0.5, found)


def take(case: Case) -> Tensor:
    return gather_with_mode(case, case.values(random_shape(3)).flatten(), 0, random_shape(2))


def gather(case: Case) -> Tensor:
    x, dim = case.values(random_shape(3)), case.note(near(-3, 2))
    return gather_with_mode(case, x, dim, no_larger(x.shape, dim))


def scatter_add(case: Case) -> Tensor:
    x, dim = case.values(random_shape(3)), case.note(near(-3, 2))
    shape, extent = no_larger(x.shape, dim), x.shape[dim % 3]
    indices = case.indices(shape, -extent, extent - 1 + strays())
    source = case.values([near(n, n + 1) for n in shape])
    # PyTorch has a gradient only for a source of the indices' sizes.
    return x.scatter_add(dim, from_end(indices, extent), source[tuple(map(slice, indices.shape))])


def one_hot(case: Case) -> Tensor:
    classes = case.note(near(1, 20))
    indices = case.indices(random_shape(2), -classes, classes - 1 + strays())
    return F.one_hot(from_end(indices, classes), classes)


def bincount(case: Case) -> Tensor:
    bins = case.note(near(1, 40))
    values = case.indices(random_shape(2), -strays(), random.randint(0, bins))
    # PyTorch would add bins for a larger value.
    return values.flatten().bincount(minlength=bins).reshape(bins)


def histc(case: Case) -> Tensor:
    x = case.values(random_shape(3)).detach().float() * 0.8
    bins, low = case.note(near(1, 30)), case.note(random.randint(-25, 5))
    high = case.note(low + random.choice([0, near(1, 40), near(1, 40)]))
    return x.histc(bins, low / 10, high / 10)


def searchsorted(case: Case) -> Tensor:
    steps = case.values([random.randint(0, 70)])
    return torch.searchsorted(steps.abs().floor().cumsum(0) / 16, case.values(random_shape(2)))


def resized(case: Case, x: Tensor, count: int, mode: str, align: bool | None = None) -> Tensor:
    sizes = [case.note(near(1, random.choice([4, 12, 45]))) for _ in range(count)]
    kept = x.shape[: 3 - count]
    planes = x.reshape(math.prod(kept), 1, *x.shape[3 - count :])
    return F.interpolate(planes, sizes, mode=mode, align_corners=align).reshape(*kept, *sizes)


def nearest(case: Case) -> Tensor:
    return resized(
        case, case.values(random_shape(3)).float(), case.note(random.randint(1, 3)), "nearest"
    )


def linear(case: Case) -> Tensor:
    x, count = case.values(random_shape(3)), case.note(random.randint(1, 3))
    mode = ["linear", "bilinear", "trilinear"][count - 1]
    return resized(case, x, count, mode, case.note(random.randint(0, 1)) == 1)


def grid_sample(case: Case) -> Tensor:
    x = case.values(random_shape(4))
    grid = case.values([near(len(x), len(x)), *random_shape(2), near(2, 2)])
    mode = GRID_MODES[case.note(random.choice(list(GRID_MODES)))]
    return F.grid_sample(x, grid * 0.61 + 0.0123, padding_mode=mode, align_corners=False)


def cross_entropy(case: Case) -> Tensor:
    x = case.values(random_shape(3))
    labels = case.indices([near(len(x), len(x)), x.shape[2]], -strays(), x.shape[1] - 1 + strays())
    return F.cross_entropy(x * 40, torch.where(labels == 2, -100, labels))


def nonzero(case: Case) -> Tensor:
    return case.values(random_shape(3)).relu().nonzero()


def masked_select(case: Case) -> Tensor:
    x = case.values(random_shape(3))
    return x.masked_select(
        case.indices([random.choice([1, near(n, n)]) for n in x.shape[1:]], 0, 2) != 1
    )


def unique(case: Case) -> Tensor:
    return case.values(random_shape(3)).detach().unique()


def line(word: Callable[[Case], Tensor], gradient: bool) -> str:
    case = Case()
    try:
        result = word(case).double()
        if gradient:
            parts = torch.autograd.grad(
                result, case.inputs, make_input(result.shape, 9), materialize_grads=True
            )
            result = torch.cat([part.flatten() for part in parts])
        answer = words(*result.shape, ":", digest(result))
    except REFUSALS:
        answer = "refused"
    return words(word.__name__ + "'" * gradient, *case.numbers, "=>", answer)


def cases() -> Iterator[str]:
    for word in (
        take,
        gather,
        scatter_add,
        nearest,
        linear,
        grid_sample,
        cross_entropy,
        masked_select,
    ):
        yield from (line(word, n >= 30) for n in range(45))
    for word in (one_hot, bincount, histc, searchsorted, nonzero, unique):
        yield from (line(word, False) for _ in range(25))
    for word in (masked_select, one_hot, histc):
        yield from refusals(line, word, False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    random.seed(1)
    header = (
        f"# Generated by indexing.py from PyTorch {torch.__version__} and NumPy {np.__version__}."
    )
    (HERE / "indexing.txt").write_text("\n".join([header, *cases()]) + "\n")
