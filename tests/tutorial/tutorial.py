"""`tutorial.py PAGE` prints the page's program; `tutorial.py PAGE PROGRAM` checks what it prints.

The first C++ block is the head of the file, and the others are the body of `main`.
"""

import difflib
import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text()
head, *body = re.findall(r"```cpp\n(.*?)```", page, re.DOTALL)
if len(sys.argv) == 2:
    print(f"{head}\nint main() {{\n{''.join(body)}}}")
else:
    shown = "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL))
    printed = subprocess.run(sys.argv[2], capture_output=True, text=True, check=True).stdout
    assert shown
    sys.exit("\n".join(difflib.unified_diff(shown.splitlines(), printed.splitlines())) or 0)
