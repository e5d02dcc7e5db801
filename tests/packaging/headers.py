"""Checks the headers as a user's compiler sees them. The arguments name the checks to run."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
HEADERS = sorted(ROOT.glob("include/pleat/**/*.hpp"))
DOCUMENTATION = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
GCC = ["g++", "-std=c++20"]
CLANG = ["clang++-19", "-std=c++20"]
# The only library here that has <mdspan>.
LIBCXX = ["clang++-19", "-std=c++23", "-stdlib=libc++"]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
# pleat is not a system header here, so nothing hides its warnings.
PATHS = [f"-I{ROOT}/include", "-isystem", "/usr/include/eigen3"]
MPI = subprocess.check_output(["pkg-config", "--variable=includedir", "mpich"], text=True)
PATHS += ["-isystem", MPI.strip()]


def run(command, source=""):
    return subprocess.run(
        command + PATHS, input=source, capture_output=True, text=True, check=False
    )


def fault_of(job):
    command, source = job
    result = run(command + WARNINGS, source)
    silent = result.returncode == 0 and not result.stderr
    return "" if silent else f"{' '.join(command)} {source}\n{result.stderr}"


def compile_all(jobs):
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count()))) as pool:
        return "".join(pool.map(fault_of, jobs))


def compiler_for(header):
    return LIBCXX if header.name == "mdspan.hpp" else GCC


def including(header):
    return f"#include <{header.relative_to(ROOT / 'include')}>\n"


def alone():
    """Each header compiles as the first and only one."""
    check = ["-fsyntax-only", "-xc++", "-"]
    return compile_all((compiler_for(h) + check, including(h)) for h in HEADERS)


def warnings():
    """Templates warn only once they are used, and GCC finds some faults only as it optimizes."""
    program = str(ROOT / "tests/packaging/everything.cpp")
    jobs = [(GCC + ["-O2", "-S", "-o", os.devnull, program], "")]
    jobs += [(CLANG + ["-fsyntax-only", program], "")]
    jobs += [(GCC + ["-DPLEAT_STATIC_DISPATCH", "-fsyntax-only", program], "")]
    return compile_all(jobs)


def macros():
    """Beyond those of the headers that pleat includes, every macro has pleat's or Highway's prefix."""

    def defined(compiler, source):
        result = run(compiler + ["-E", "-dM", "-xc++", "-"], source)
        assert result.returncode == 0, result.stderr
        return set(re.findall(r"^#define (\w+)", result.stdout, re.MULTILINE))

    faults = ""
    for compiler in (GCC, LIBCXX):
        ours = [h for h in HEADERS if compiler is LIBCXX or compiler_for(h) is GCC]
        text = "".join(path.read_text() for path in ours)
        # The intrinsics come with Highway's targets.
        theirs = re.findall(r"^#include <(?!pleat/).*>\n", text, re.MULTILINE)
        theirs += ["#include <immintrin.h>\n"]
        added = defined(compiler, "".join(map(including, ours))) - defined(
            compiler, "".join(theirs)
        )
        assert "PLEAT_DYNAMIC_DISPATCH" in added
        leaked = [name for name in added if not name.startswith(("PLEAT_", "HWY_", "HIGHWAY_HWY_"))]
        faults += "".join(f"{compiler[0]} sees the macro {name}\n" for name in sorted(leaked))
    return faults


# Qt's keywords stand for its headers.
NEIGHBOURS = """
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <complex.h>
#include <curses.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <term.h>
#include <termios.h>
#define signals public
#define slots
#define emit
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
using namespace std;
"""


def neighbours():
    """The headers compile after others whose macros have common names, and leave those alone."""
    entries = [ROOT / "include/pleat/pleat.hpp", *ROOT.glob("include/pleat/fft.hpp")]
    entries += [h for h in HEADERS if h.parent.name == "interop" and h.name in DOCUMENTATION]
    ours = "".join(including(h) for h in entries if compiler_for(h) is GCC)
    compiler = ["g++", "-std=gnu++20", "-xc++", "-"]
    # MPICH's header itself turns SEEK_SET and its kin into constants.
    before, after = (
        set(run(compiler + ["-E", "-dM"], NEIGHBOURS + more).stdout.splitlines())
        for more in ("#include <mpi.h>\n", ours)
    )
    assert "#define Complex 0" in before
    faults = "".join(f"lost: {line}\n" for line in before - after if "#define _" not in line)
    use = "pleat::Tensor<float, 1> f(const pleat::Tensor<float, 1>& x) { return clamp(x, x, x); }"
    return faults + fault_of((compiler + ["-fsyntax-only"], NEIGHBOURS + ours + use))


MISUSES = [
    ("std", "as_span(Matrix());", "temporary Tensor"),
    ("std", "as_span(a + 1);", "use eval"),
    ("std", "footprint(a, {}, a + 1);", "a Tensor or a View"),
    ("npy", 'save_npy("a", cast<bfloat16>(a));', "no bfloat16"),
    ("dlpack", "auto* p = to_dlpack(std::as_const(a));", "read-only"),
    ("eigen", "borrow(Eigen::MatrixXf(2, 2));", "temporary Eigen matrix"),
    ("eigen", "borrow(Eigen::Ref<const Eigen::MatrixXf>(as_eigen(a) * 2));", "would dangle"),
    ("eigen", "borrow(Eigen::Ref<const Eigen::VectorXf>(as_eigen(a).col(0)));", "would dangle"),
    ("eigen", "borrow(as_eigen(a) * 2);", "evaluate it first"),
    ("eigen", "as_eigen(a.unsqueeze(0));", "rank 1 or 2"),
    ("eigen_tensor", "borrow(Eigen::Tensor<float, 1>(2));", "temporary Eigen tensor"),
]


def misuse():
    """A call that would dangle, or that has no meaning, gives one plain message."""
    faults = ""
    for header, statement, words in MISUSES:
        source = f"#include <pleat/interop/{header}.hpp>\nusing namespace pleat;\n"
        source += f"using Matrix = Tensor<float, 2>;\nvoid f(Matrix& a) {{ {statement} }}\n"
        output = run(GCC + ["-fsyntax-only", "-xc++", "-"], source).stderr
        errors = [line for line in output.splitlines() if "error:" in line]
        if len(errors) != 1 or "pleat: " not in errors[0] or words not in errors[0]:
            faults += f"{statement} should say '{words}':\n{output}"
    return faults


CHECKS = {check.__name__: check for check in (alone, misuse, warnings, macros, neighbours)}
assert HEADERS and sys.argv[1:]
sys.exit("".join(CHECKS[name]() for name in sys.argv[1:]) or 0)
