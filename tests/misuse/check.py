"""Compiles each case of cases.cpp with the command in the arguments, and checks its one message."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

SOURCE = Path(__file__).with_name("cases.cpp")
# One target parses in a third of the time.
COMMAND = [*sys.argv[1:], "-std=c++20", "-DPLEAT_STATIC_DISPATCH"]


def precompile(directory):
    header = Path(directory, "precompiled.hpp")
    header.write_text("#include <pleat/pleat.hpp>\n")
    subprocess.run([*COMMAND, "-x", "c++-header", header, "-o", f"{header}.gch"], check=True)
    return header


def compile_case(number, header):
    command = [*COMMAND, "-fsyntax-only", "-include", header, f"-DCASE={number}", SOURCE]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


def fault(case, header):
    number, words = case
    output = compile_case(number, header)
    errors = [line for line in output.splitlines() if "error:" in line]
    plain = len(errors) == 1 and "pleat: " in errors[0] and words in errors[0]
    return (
        ""
        if plain and output.count("\n") < 30
        else f"case {number} should say '{words}':\n{output}"
    )


cases = re.findall(r"CASE == (\d+) +// => (.*)", SOURCE.read_text())
assert len(cases) >= 12
with TemporaryDirectory() as directory, ThreadPoolExecutor(2) as pool:
    faults = "".join(pool.map(fault, cases, repeat(precompile(directory))))
sys.exit(faults or 0)
