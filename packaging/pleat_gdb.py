"""Pretty-printers for pleat's arrays. Load them with gdb's `source` command."""

import math
from collections.abc import Iterator

import gdb
import gdb.printing
import gdb.types

# Beyond this many elements, an axis shows only those at its ends.
MOST_SHOWN_WHOLE = 64
SHOWN_AT_EACH_END = 3
MOST_SHOWN = 300


def integers(array: gdb.Value, count: int) -> list[int]:
    """Reads a `std::array` of indices, whichever standard library laid it out."""
    first = array[array.type.strip_typedefs().fields()[0]]
    return [int(first[i]) for i in range(count)]


def short_float(value: gdb.Value) -> float:
    code = int(value["code_"])
    exponent_bits = 8 if "Brain16" in str(value.type.strip_typedefs()) else 5
    fraction_bits = 15 - exponent_bits
    exponent, fraction = divmod(code & 0x7FFF, 1 << fraction_bits)
    if exponent == (1 << exponent_bits) - 1:
        size = math.nan if fraction else math.inf
    else:
        significand = fraction + (1 << fraction_bits if exponent else 0)
        bias = (1 << (exponent_bits - 1)) - 1
        size = math.ldexp(significand, max(exponent, 1) - bias - fraction_bits)
    return -size if code >> 15 else size


def element_text(value: gdb.Value) -> str:
    kind = value.type.strip_typedefs().unqualified()
    if kind.code == gdb.TYPE_CODE_BOOL:
        return str(value)
    if kind.code == gdb.TYPE_CODE_FLT:
        return f"{float(value):g}"
    if kind.code != gdb.TYPE_CODE_STRUCT:
        return str(int(value))
    if "ShortFloat" in str(kind):
        return f"{short_float(value):g}"
    parts = value.address.cast(kind.template_argument(0).pointer())
    return f"{complex(float(parts[0]), float(parts[1])):g}"


class ArrayPrinter:
    """Shows a `Tensor` or a `View`."""

    def __init__(self, value: gdb.Value) -> None:
        kind = gdb.types.get_basic_type(value.type)
        leaf = value["leaf_"]
        rank = int(kind.template_argument(1))
        self.name = "View" if kind.name.startswith("pleat::View") else "Tensor"
        self.data = leaf["data"]
        self.sizes = integers(leaf["shape"], rank)
        self.strides = integers(leaf["strides"], rank)
        self.shown = 0

    def to_string(self) -> str:
        head = f"{self.name} of sizes {tuple(self.sizes)}, strides {tuple(self.strides)}"
        if min(self.sizes, default=1) <= 0 or not self.data:
            return f"{head}, empty"
        self.shown = 0
        try:
            return f"{head} = {self.values(self.data, 0)}"
        except (gdb.error, OverflowError):
            # An array that has not been constructed yet holds any pointer.
            return f"{head}, whose memory cannot be read"

    def values(self, first: gdb.Value, axis: int) -> str:
        if axis == len(self.sizes):
            self.shown += 1
            return element_text(first.dereference())
        parts = (
            "..." if i is None else self.values(first + i * self.strides[axis], axis + 1)
            for i in self.indices(self.sizes[axis])
        )
        return f"[{', '.join(parts)}]"

    def indices(self, size: int) -> Iterator[int | None]:
        """`None` stands for those that are left out."""
        ends = SHOWN_AT_EACH_END
        is_cut = math.prod(self.sizes) > MOST_SHOWN_WHOLE and size > 2 * ends
        for i in [*range(ends), None, *range(size - ends, size)] if is_cut else range(size):
            if self.shown >= MOST_SHOWN:
                yield None
                return
            yield i


printers = gdb.printing.RegexpCollectionPrettyPrinter("pleat")
printers.add_printer("arrays", r"^pleat::(Tensor|View)<.*>$", ArrayPrinter)
gdb.printing.register_pretty_printer(gdb.current_objfile(), printers, replace=True)
