"""Compiles the C++ blocks of the manual with the command in the arguments.

Blocks that need another library are left out, unless the first argument is --all. The tutorial has
a test of its own.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
NEEDS_MORE = re.compile(r"#include <pleat/interop/(dlpack|eigen|mdspan|mpi)")

pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
text = "".join(page.read_text() for page in pages if page.name != "tutorial.md")


def blocks_in(language):
    blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert blocks, language
    return blocks


# The packaging tests run these very lines.
USER = ROOT / "tests/packaging/user"
for language, name in [("meson", "meson.build"), ("cmake", "CMakeLists.txt")]:
    tested = "".join(path.read_text() for path in USER.rglob(name))
    for block in blocks_in(language):
        assert block in tested, f"no {name} of {USER} has:\n{block}"

everything = sys.argv[1] == "--all"
blocks = [block for block in blocks_in("cpp") if everything or not NEEDS_MORE.search(block)]
# Another block has this file read once for each target.
EXAMPLES = ROOT / "examples/planner"
blocks = [block for block in blocks if block not in (EXAMPLES / "softsign.inl").read_text()]
source = "#include <pleat/pleat.hpp>\nnamespace pl = pleat;\n" + "\n".join(blocks)
# A template is checked only once it is used.
source += "auto use() { return pl::eval(reversed(pl::ones({2, 3}) + 1)); }\n"
standard = "-std=c++23" if everything else "-std=c++20"
command = [*sys.argv[1 + everything :], standard, f"-I{EXAMPLES}", "-fsyntax-only", "-xc++", "-"]
sys.exit(subprocess.run(command, input=source, text=True, check=False).returncode)
