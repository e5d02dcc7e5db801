"""Checks that argument-dependent lookup reaches no internal function. The arguments are a compiler.

Two facts prove it. The lookup on a program's values searches no internal namespace but those of
types. And no name in the headers is a function there, for a variable can be declared under it.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOR_TYPES = {"types", "fn"}
# With one target, these name `fixed_target`.
ALIASES = {"baseline", "avx2", "avx512"}
# These are found on purpose, as friends of the types.
FRIENDS = {"swap"}
KEYWORDS = """alignas alignof asm bool char constexpr decltype explicit for if int noexcept operator
requires return sizeof static_assert switch void while auto const double float defined""".split()

VALUES = """
using namespace pleat::literals;
namespace pl = pleat;
inline pl::Tensor<float, 2> t;
inline pl::FixedTensor<pl::half, 2, 2> small;

void check_all() {
  check(t, t.select(0, 0), t.select(0_c, 0_c), pl::fixed<2, 2>(t), t.select(0, 0).begin());
  check(small, small(0, 0), pl::bfloat16(), small + small, small.sum(0_c), pl::borrow(small) * 2);
  check(t * 2, exp(t).sum(0), t.reshape({-1}), pl::map([](float v) { return v; }, t), pl::lazy(t));
  check(t.chunk(2), t.chunk(2).begin(), pl::ConvOptions<2>{}.groups, pl::Window<2>{}.kernel);
  check(pl::constant<pl::Window<2>{}>, pl::prepare(t, 1), pl::explain(t), pl::lazy);
  const auto f = [](const auto& x) { return check(x, pl::lazy(x), x * x), x.sum(); };
  check(pl::value_and_grad, pl::value_and_grad(f, t), pl::grad(f, t));
}
"""

code = "".join(path.read_text() for path in ROOT.glob("include/pleat/**/*.hpp"))
code = re.sub(r'//.*|"[^"\n]*"', "", code)
nested = set(re.findall(r"\bnamespace (?:pleat::detail::|detail::)?(\w+) \{", code))
internal = ["", *(f"::{name}" for name in nested - FOR_TYPES - {"pleat", "detail"} - ALIASES)]
names = set(re.findall(r"\b([a-z]\w*)\(", code)) - FRIENDS - set(KEYWORDS)
assert {"update", "shared", "fail"} <= names and "::nodes" in internal

source = "#include <pleat/pleat.hpp>\n"
for space in internal:
    source += f"namespace pleat::detail{space} {{ void internal(const auto&); }}\n"
for space in FOR_TYPES:
    variables = "".join(f"int {name};\n" for name in sorted(names))
    source += f"namespace pleat::detail::{space} {{\n{variables}}}\n"
source += """
template <class T> concept Reaches = requires(T value) { internal(value); };
static_assert(Reaches<pleat::detail::Maybe>);
template <class T> void check_one(const T&) { static_assert(!Reaches<T>); }
void check(const auto&... values) { (check_one(values), ...); }
"""
command = [*sys.argv[1:], "-std=c++20", "-DPLEAT_STATIC_DISPATCH", "-fsyntax-only", "-xc++", "-"]
sys.exit(subprocess.run(command, input=source + VALUES, text=True, check=False).returncode)
