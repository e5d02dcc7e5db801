"""Has the program in the argument copy archives from each format to each, and reads them back."""

import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import ml_dtypes
import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

Arrays = dict[str, np.ndarray]
TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64"
SHAPES = [(), (0,), (7,), (3, 0, 2), (65, 3, 130)]


def check_copy(source: Path, target: Path, options: list[str], expected: Arrays) -> None:
    subprocess.run([sys.argv[1], source, target, *options], check=True)
    copied = dict(np.load(target)) if target.suffix == ".npz" else load_file(target)
    assert copied.keys() == expected.keys(), (source, target)
    for name, array in expected.items():
        assert copied[name].dtype == array.dtype and np.array_equal(copied[name], array), name


random = np.random.default_rng(0)
arrays = {
    f"{dtype}/é {shape}": np.array(random.uniform(0, 100, shape)).astype(dtype)
    for dtype, shape in product(TYPES.split(), SHAPES)
}
foreign = {name: a.astype(a.dtype.newbyteorder(), order="F") for name, a in arrays.items()}

with TemporaryDirectory() as temporary:
    work = Path(temporary)
    np.savez(work / "stored.npz", **arrays)
    np.savez_compressed(work / "foreign.npz", **foreign)
    save_file(arrays, work / "plain.safetensors")
    targets = [("out.npz", []), ("out.npz", ["compressed"]), ("out.safetensors", [])]
    for source, (target, options) in product(sorted(work.iterdir()), targets):
        check_copy(source, work / target, options, arrays)

    brains = {"w": random.normal(size=(5, 9)).astype(ml_dtypes.bfloat16)}
    save_file(brains, work / "brains.safetensors", {"step": "7"})
    check_copy(work / "brains.safetensors", work / "out.safetensors", [], brains)
    with safe_open(work / "out.safetensors", "numpy") as file:
        assert file.metadata() == {"step": "7"}
print(f"NumPy and safetensors read back {len(arrays)} arrays from each format")
