"""Compiles every C++ block of the manual with the command in the arguments."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent

pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
blocks = [b for page in pages for b in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL)]
assert blocks
source = "#include <pleat/pleat.hpp>\nnamespace pl = pleat;\n" + "\n".join(blocks)
# A template is checked only once it is used.
source += "auto use() { return pl::eval(reversed(pl::ones({2, 3}) + 1)); }\n"
command = [*sys.argv[1:], "-std=c++20", "-fsyntax-only", "-xc++", "-"]
sys.exit(subprocess.run(command, input=source, text=True, check=False).returncode)
