"""Writes npy/, the files that npy.cpp loads, with NumPy itself."""

from pathlib import Path

import numpy as np

DIRECTORY = Path(__file__).with_name("npy")
TYPES = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()


def sample(code):
    values = np.array([[0, 1, -2], [3, -100, 127]])
    return (values + 1j * np.arange(6).reshape(2, 3) if code[0] == "c" else values).astype(code)


def write(name, *arrays, version=None):
    with open(DIRECTORY / f"{name}.npy", "wb") as file:
        for array in arrays:
            np.lib.format.write_array(file, array, version)


DIRECTORY.mkdir(exist_ok=True)
for code in TYPES:
    write(code, sample(code).astype("<" + code))
    if code[1:] != "1":
        write(f"{code}_big", sample(code).astype(">" + code))

counting = np.arange(1, 25, dtype="<f4").reshape(2, 3, 4)
write("version_2", counting, version=(2, 0))
write("version_3", counting, version=(3, 0))
write("fortran", np.asfortranarray(counting))
write("fortran_big", np.asfortranarray(counting.astype(">f4")))
write("two_arrays", counting, counting + 1)
write("rank_0", np.array(2.5, "<f4"))
write("rank_1", counting[0, 0])
write("empty", np.zeros((2, 0, 3), "<f4"))
write("odd_bools", np.array([0, 1, 2, 255], "u1").view("?"))
write("structured", np.zeros(2, [("x", "<f4"), ("y", "<i4")]))
write("text", np.array(["ab", "c"], "<U2"))
write("objects", np.array([1, None]))
np.savez(DIRECTORY / "archive.npz", counting)
