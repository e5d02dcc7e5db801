"""Checks that includes point one way: up the architecture's table, and never in a circle."""

import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent

table = (ROOT / "docs/architecture.md").read_text()
layers = re.findall(r"^\| `((?:include/pleat|src)/\w+)/`", table, re.MULTILINE)


def layer_of(path):
    if path.name in ("pleat.hpp", "fft.hpp"):
        return layers.index("include/pleat/interop")
    return layers.index(str(path.parent.relative_to(ROOT)))


def included_by(path):
    pattern = r'^#(?:include|define PLEAT_PER_TARGET_FILE) (?:<(pleat/.+)>|"(.+)")'
    return [
        ROOT / (f"include/{public}" if public else f"src/{private}")
        for public, private in re.findall(pattern, path.read_text(), re.MULTILINE)
    ]


includes = {
    path: included_by(path) for path in [*ROOT.glob("include/pleat/*/*"), *ROOT.glob("src/*/*")]
}
faults = [
    f"{path.relative_to(ROOT)} includes {other.relative_to(ROOT)}"
    for path, others in includes.items()
    for other in others
    if layer_of(other) > layer_of(path)
]
# This raises an error that names the files of a circle.
TopologicalSorter(includes).prepare()
sys.exit("\n".join(faults) or 0)
