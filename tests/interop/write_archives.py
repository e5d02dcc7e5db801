"""Writes archives/, the files that archives.cpp loads, with NumPy and safetensors themselves."""

import zipfile
from pathlib import Path
from unittest import mock

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

DIRECTORY = Path(__file__).with_name("archives")
TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64"

DIRECTORY.mkdir(exist_ok=True)
counting = np.arange(1, 25, dtype="<f4").reshape(2, 3, 4)
common = {name: np.array([[0, 1, 2], [3, 100, 127]]).astype(name) for name in TYPES.split()}
common |= {
    "counting": counting,
    "layer.0/größe": np.array(2.5),
    "empty": np.zeros((2, 0, 3), "f4"),
}

in_npz = common | {
    "fortran": np.asfortranarray(counting.astype(">f4")),
    "text": np.array(["ab", "c"]),
    "objects": np.array([1, None]),
    "deep": np.zeros([1] * 13),
}
np.savez(DIRECTORY / "stored.npz", **in_npz)
np.savez_compressed(DIRECTORY / "deflated.npz", **in_npz)
# With this limit, a small archive has the records of one beyond 4 GiB.
with mock.patch.object(zipfile, "ZIP64_LIMIT", 100):
    np.savez_compressed(DIRECTORY / "zip64.npz", **in_npz)
np.savez(DIRECTORY / "one_stored.npz", a=counting)
np.savez_compressed(DIRECTORY / "one_deflated.npz", a=counting)
np.savez(DIRECTORY / "none.npz")

in_safetensors = common | {
    "bfloat16": counting.astype(ml_dtypes.bfloat16),
    "float8": counting.astype(ml_dtypes.float8_e4m3fn),
}
save_file(in_safetensors, DIRECTORY / "all.safetensors", {"format": "pt"})
save_file({"a": counting}, DIRECTORY / "one.safetensors")
