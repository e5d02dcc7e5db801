"""Four pipelines in Halide, each with a schedule of its own that slides line buffers."""

from collections.abc import Callable
from typing import Any

import halide as hl
import numpy as np
from program_inputs import GAUSSIAN_7, Spelling, report

LANES = 16
x, y, c, dx, dy, xo, yo, xi, yi = (hl.Var(name) for name in "x y c dx dy xo yo xi yi".split())


def func(value: Any, *arguments: hl.Var) -> hl.Func:
    result = hl.Func()
    result[arguments or (x, y)] = value
    return result


def in_strips(out: hl.Func, stages: list[hl.Func]) -> hl.Func:
    out.split(y, yo, yi, 64).vectorize(x, LANES)
    for stage in stages:
        stage.store_at(out, yo).compute_at(out, yi).vectorize(x, LANES)
    return out


def unsharp(source: hl.Buffer) -> hl.Func:
    e = hl.BoundaryConditions.repeat_edge(source)
    gray = func(
        hl.f32(0.299) * e[x, y, 0] + hl.f32(0.587) * e[x, y, 1] + hl.f32(0.114) * e[x, y, 2]
    )
    down = func(sum(hl.f32(w) * gray[x, y + i - 3] for i, w in enumerate(GAUSSIAN_7)))
    blur = sum(hl.f32(w) * down[x + i - 3, y] for i, w in enumerate(GAUSSIAN_7))
    ratio = func((2 * gray[x, y] - blur) / gray[x, y])
    out = func(source[x, y, c] * ratio[x, y], x, y, c).reorder(x, c, y)
    return in_strips(out, [gray, down, ratio])


def harris(s: hl.Buffer) -> hl.Func:
    ix = func(sum(w * (s[x + 2, y + i] - s[x, y + i]) for i, w in enumerate((1, 2, 1))))
    iy = func(sum(w * (s[x + i, y + 2] - s[x + i, y]) for i, w in enumerate((1, 2, 1))))
    xx, yy, xy = (
        sum(a[x + i, y + j] * b[x + i, y + j] for i in range(3) for j in range(3))
        for a, b in ((ix, ix), (iy, iy), (ix, iy))
    )
    return in_strips(func(xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy)), [ix, iy])


def heat_steps(u: hl.Buffer) -> hl.Func:
    stages = []
    for _ in range(8):
        around = u[x + 1, y] + u[x + 1, y + 2] + u[x, y + 1] + u[x + 2, y + 1] + u[x + 1, y + 1]
        u = func(hl.f32(0.2) * around)
        stages.append(u)
    u.tile(x, y, xo, yo, xi, yi, 1020, 255).vectorize(xi, LANES)
    for stage in stages[:-1]:
        stage.store_at(u, xo).compute_at(u, yi).vectorize(x, LANES)
    return u


def nl_means(source: hl.Buffer) -> hl.Func:
    """It replicates the picture's border where the others replicate the distances'."""
    e = func(hl.BoundaryConditions.repeat_edge(source)[x, y]).compute_root().vectorize(x, LANES)
    difference = e[x + dx, y + dy] - e[x, y]
    distance = func(difference * difference, x, y, dx, dy)
    down = func(sum(distance[x, y + i, dx, dy] for i in range(-3, 4)), x, y, dx, dy)
    shift = hl.RDom([(-3, 7), (-3, 7)])
    weight = hl.exp(sum(down[x + i, y, shift.x, shift.y] for i in range(-3, 4)) * hl.f32(-0.2))
    total = func((hl.f32(0), hl.f32(0)))
    total[x, y] = (total[x, y][0] + weight * e[x + shift.x, y + shift.y], total[x, y][1] + weight)
    out = func(total[x, y][0] / total[x, y][1])
    out.tile(x, y, xo, yo, xi, yi, 128, 32).vectorize(xi, LANES)
    total.compute_at(out, xo).vectorize(x, LANES)
    total.update().reorder(x, y, shift.x, shift.y).vectorize(x, LANES)
    for stage in (distance, down):
        stage.compute_at(total, shift.x).vectorize(x, LANES)
    return out


def spelling(define: Callable[[hl.Buffer], hl.Func], *shape: int) -> Spelling:
    """The first call binds the input and compiles. Halide's axes are NumPy's in reverse."""
    result = np.zeros(shape, np.float32)
    buffer, pipeline = hl.Buffer(result.T), None

    def run(array: np.ndarray) -> np.ndarray:
        nonlocal pipeline
        if pipeline is None:
            pipeline = define(hl.Buffer(array.T))
        pipeline.realize(buffer)
        return result

    return Spelling("Halide", define.__name__, run)


if __name__ == "__main__":
    report(
        [
            spelling(unsharp, 3, 1536, 2560),
            spelling(harris, 1532, 2556),
            spelling(heat_steps, 4080, 4080),
            spelling(nl_means, 512, 512),
        ]
    )
