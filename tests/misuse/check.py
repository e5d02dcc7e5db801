"""Compiles each case of cases.cpp with the command in the arguments, and checks its one message."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).with_name("cases.cpp")
# One target parses in a third of the time.
FLAGS = ["-fsyntax-only", "-DPLEAT_STATIC_DISPATCH"]


def compile_case(number):
    command = [*sys.argv[1:], "-std=c++20", *FLAGS, f"-DCASE={number}", str(SOURCE)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


def fault(case):
    number, words = case
    output = compile_case(number)
    errors = [line for line in output.splitlines() if "error:" in line]
    plain = len(errors) == 1 and "pleat: " in errors[0] and words in errors[0]
    return (
        ""
        if plain and output.count("\n") < 30
        else f"case {number} should say '{words}':\n{output}"
    )


cases = re.findall(r"CASE == (\d+) +// => (.*)", SOURCE.read_text())
assert len(cases) >= 12
with ThreadPoolExecutor(2) as pool:
    faults = "".join(pool.map(fault, cases))
sys.exit(faults or 0)
