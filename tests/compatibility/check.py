"""`check.py RELEASE LIBRARY WORK` builds the examples and tutorial of the tree RELEASE, and runs them.

They get the present headers and LIBRARY. WORK is a directory for what is built.
"""

import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tutorial_output import difference

INCLUDE = Path(__file__).resolve().parents[2] / "include"
RELEASE, LIBRARY, WORK = (Path(argument).resolve() for argument in sys.argv[1:])
PRECOMPILED = WORK / "precompiled.hpp"
TUTORIAL = RELEASE / "docs/tutorial.md"
# The release's own scripts run these examples, and check what they do.
SCRIPTS = {"denoise": "tests/demo.sh", "distributed": "tests/interop/distributed.sh"}


class Failure(Exception):
    pass


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=WORK, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Failure(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def package_flags(kind: str, *packages: str) -> list[str]:
    return shlex.split(output_of("pkg-config", kind, *packages))


def run_compiler(*arguments: str | Path) -> None:
    output_of(*shlex.split(os.environ.get("CXX", "c++")), "-std=c++20", *arguments)


def compile_file(source: Path, output: Path, *flags: str | Path) -> Path:
    paths = [f"-I{INCLUDE}", *package_flags("--cflags", "libhwy", "stb")]
    paths += package_flags("--cflags-only-I", "mpich")
    run_compiler("-O0", *paths, *flags, "-c", source, "-o", output)
    return output


def object_of(source: Path) -> Path:
    flags = [f"-I{source.parent}", "-Winvalid-pch", "-include", PRECOMPILED]
    return compile_file(source, WORK / f"{source.stem}.o", *flags)


def check_program(source: Path, shared_objects: list[Path]) -> None:
    name, program = source.stem, WORK / source.stem
    libraries = package_flags(
        "--libs", "libhwy-contrib", "libhwy", "stb", *["mpich"] * (name == "distributed")
    )
    # Only a program that includes a shared file's header is linked with it.
    objects = [o for o in shared_objects if f'"{o.stem}.hpp"' in source.read_text()]
    run_compiler(object_of(source), *objects, LIBRARY, "-fopenmp", *libraries, "-o", program)
    printed = output_of(RELEASE / SCRIPTS[name], program) if name in SCRIPTS else output_of(program)
    if name == "tutorial" and (problem := difference(TUTORIAL.read_text(), printed)):
        raise Failure(problem)


def passes(source: Path, shared_objects: list[Path]) -> bool:
    try:
        check_program(source, shared_objects)
    except Failure as failure:
        print(f"{source.name}: FAILED\n{failure}", flush=True)
        return False
    print(f"{source.name}: works", flush=True)
    return True


def main() -> bool:
    WORK.mkdir(parents=True, exist_ok=True)
    PRECOMPILED.write_text("#include <pleat/pleat.hpp>\n")
    compile_file(PRECOMPILED, WORK / "precompiled.hpp.gch", "-xc++-header")

    tutorial = WORK / "tutorial.cpp"
    tutorial.write_text(output_of(sys.executable, RELEASE / "tests/tutorial/tutorial.py", TUTORIAL))
    sources = [tutorial, *sorted(RELEASE.glob("examples/**/*.cpp"))]
    programs = [source for source in sources if "int main(" in source.read_text()]
    shared_objects = [object_of(source) for source in sources if source not in programs]
    with ThreadPoolExecutor(int(os.environ.get("JOBS", "1"))) as pool:
        verdicts = list(pool.map(lambda source: passes(source, shared_objects), programs))
    return all(verdicts)


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except Failure as failure:
        sys.exit(str(failure))
