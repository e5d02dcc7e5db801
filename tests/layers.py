"""Checks that each file includes only its own layer and those above it in the architecture's table."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent

table = (ROOT / "docs/architecture.md").read_text()
layers = re.findall(r"^\| `((?:include/pleat|src)/\w+)/`", table, re.MULTILINE)
faults = []
for path in [*ROOT.glob("include/pleat/*/*"), *ROOT.glob("src/*/*")]:
    own = layers.index(str(path.parent.relative_to(ROOT)))
    for public, private in re.findall(r'#include (?:<(pleat/\w+)/|"(\w+)/)', path.read_text()):
        other = f"include/{public}" if public else f"src/{private}"
        if layers.index(other) > own:
            faults.append(f"{path.relative_to(ROOT)} includes {other}")
sys.exit("\n".join(faults) or 0)
