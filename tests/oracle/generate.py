"""Writes what PyTorch gives for single steps, their gradients, random chains, and element types.

Run `./dev oracle`. Each line is `case => result`, where a result is `refused`, or sizes and a digest.
"""

import itertools
import math
import random
import warnings
from pathlib import Path

import torch
from everyday import EVERYDAY
from operations import OPERATIONS

HERE = Path(__file__).parent
STEPS = OPERATIONS | EVERYDAY
REFUSALS = (RuntimeError, IndexError, ValueError, TypeError)
# Their results change by a whole step with the last bit of an input, so they follow no inexact step.
DISCONTINUOUS = ("arg", "any", "all", "roundings", "remainder", "where")


def words(*values):
    return " ".join(map(str, values))


def digest(tensor):
    """Two weighted sums. `asinh` makes a relative error of a large value an absolute one."""
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    values = tensor.detach().double().flatten().asinh().nan_to_num(-777, 888, -888)
    position = torch.arange(len(values)).double()
    return words(*(f"{(values * (position * rate + 1).cos()).sum():.13g}" for rate in (0.7, 2.3)))


def make_input(shape, seed):
    i = torch.arange(math.prod(shape))
    return (((i * i * 7 + i * 13 + seed * 29) % 41 - 20).double() / 8).reshape(shape)


def random_shape(rank):
    longest = [9, 40, 12, 7, 5, 4, 3][rank]
    return [0 if random.random() < 0.02 else random.randint(1, longest) for _ in range(rank)]


def push(shape, steps):
    shape, seed = [max(n, 0) for n in shape], random.randrange(9)
    steps.append(words("input", seed, *shape))
    return make_input(shape, seed)


def apply(name, x, drawn, steps, gradient=False):
    arguments, *shapes = drawn if isinstance(drawn, tuple) else (drawn,)
    operands = [x, *(push(shape, steps) for shape in shapes)]
    steps.append(words(name + "'" * gradient, *arguments))
    if not gradient:
        return STEPS[name].run(arguments, *operands)
    y = STEPS[name].run(arguments, *(operand.requires_grad_() for operand in operands))
    gradients = torch.autograd.grad(y, operands, make_input(y.shape, 9), materialize_grads=True)
    return torch.cat([each.flatten() for each in gradients])


def line(steps, compute):
    try:
        result = compute()
    except REFUSALS:
        return "; ".join(steps) + " => refused"
    return "; ".join(steps) + " => " + words(*result.shape, ":", digest(result))


def refusals(draw, *arguments):
    """Two refused cases, if there are any: a handful of draws often has none."""
    cases = (draw(*arguments) for _ in range(400))
    return itertools.islice((case for case in cases if case.endswith("refused")), 2)


def single(name, gradient):
    operation, steps = STEPS[name], []
    rank = operation.gradient_rank if gradient else random.choice(operation.ranks)
    if operation.first_shape:
        shape, drawn = operation.first_shape(rank)
    else:
        shape = random_shape(rank)
        drawn = operation.draw(shape)
    x = push(shape, steps)
    return line(steps, lambda: apply(name, x, drawn, steps, gradient))


def chain():
    steps = []
    x = push(random_shape(random.randint(1, 4)), steps)
    for _ in range(12):
        name, operation = random.choice(list(OPERATIONS.items()))
        if (
            operation.first_shape
            or x.dim() not in operation.ranks
            or name.startswith(DISCONTINUOUS)
        ):
            continue
        trial = []
        try:
            y = apply(name, x, operation.draw(list(x.shape)), trial)
        except REFUSALS:
            continue
        if 0 < y.numel() < 5000 and y.abs().max() < 1e4:
            x, steps = y, steps + trial
    return line(steps, lambda: x)


def singles(operations):
    for name, operation in operations.items():
        yield from (single(name, False) for _ in range(16))
        if operation.gradient_rank is not None:
            yield from (single(name, True) for _ in range(6))


def programs():
    yield from singles(OPERATIONS)
    yield from (chain() for _ in range(500))


def everyday():
    yield from singles(EVERYDAY)
    for name in EVERYDAY:
        yield from refusals(single, name, False)


TYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128".split()
UNARY = "neg abs square bitwise_not logical_not relu sqrt exp log tanh floor isnan sum prod amax mean var".split()
BINARY = "add sub mul div eq lt bitwise_xor maximum floor_divide remainder pow".split()


def typed_input(name, second):
    """The same values as `typed_input` in element_types.cpp."""
    i = torch.arange(37)
    whole = (i * 5 % 7 - 3) if second else (i * i * 11 % 251 - 120)
    dtype = getattr(torch, name)
    if dtype.is_complex:
        return torch.complex(whole.double() / 8, (i % 5 - 2.5).double() / 2).to(dtype)
    if dtype.is_floating_point:
        return (whole.double() / 8).to(dtype)
    return (whole % 3 == 0) if dtype == torch.bool else torch.where(whole == 0, 4, whole).to(dtype)


def type_name(tensor):
    return str(tensor.dtype).removeprefix("torch.")


def product_type(x, scalar):
    """PyTorch 2.14 has a complex `bfloat16`, which it cannot multiply. Up to 2.13 it widened."""
    name = str(torch.result_type(x, scalar)).removeprefix("torch.")
    return "complex64" if name == "bcomplex32" else name


def element_types():
    for a, b in itertools.product(TYPES, TYPES):
        x, y = typed_input(a, False), typed_input(b, True)
        yield f"promote {a} {b} => {words(type_name(x * y), type_name(x / y), product_type(x, y[0]))}"
    for a in TYPES:
        x = typed_input(a, False)
        yield f"scalars {a} => {words(*(product_type(x, s) for s in (True, 2, 0.5, 1j)))}"
        for name in UNARY + BINARY:
            operands = [x, typed_input(a, True)] if name in BINARY else [x]
            if name == "prod":
                operands = [typed_input(a, True)[8:14]]
            try:
                result = getattr(torch, name)(*operands)
                yield f"{name} {a} => {type_name(result)} {digest(result)}"
            except REFUSALS:
                yield f"{name} {a} => refused"


def layouts():
    """Whether `view` works, and the strides of `view`, `clone` and `expand`, for arbitrary layouts."""
    for _ in range(300):
        sizes = [random.choice([1, 2, 3, 4, 6]) for _ in range(3)]
        x = torch.empty([2 * n for n in sizes]) if random.random() < 0.3 else torch.empty(sizes)
        x = x[: sizes[0], : sizes[1], : sizes[2]].permute(
            random.choice([[0, 1, 2], random.sample(range(3), 3)])
        )
        x = x.expand([random.choice([1, 2]) if n == 1 else n for n in x.shape])
        cut = random.choice([d for d in range(1, x.numel() + 1) if x.numel() % d == 0])
        target = random.choice(
            [[cut, 1, x.numel() // cut], [1, cut, x.numel() // cut], [cut, x.numel() // cut, 1]]
        )
        try:
            viewed = words(*x.view(target).stride())
        except REFUSALS:
            viewed = "refused"
        facts = [
            viewed,
            words(*x.clone().stride()),
            words(*x.expand(1, 2, *x.shape).stride()),
            int(x.is_contiguous()),
        ]
        yield f"{words(*x.shape, *x.stride(), *target)} => {' : '.join(map(str, facts))}"


def main():
    warnings.simplefilter("ignore")
    random.seed(1)
    for cases in (programs, element_types, layouts, everyday):
        header = f"# Generated by generate.py from PyTorch {torch.__version__}."
        (HERE / f"{cases.__name__}.txt").write_text("\n".join([header, *cases()]) + "\n")


if __name__ == "__main__":
    main()
