"""Sends arrays to pleat and back. The arguments are bridge.cpp's library, and numpy or torch."""

import ctypes
import gc
import itertools
import sys
import tempfile
import unittest
import weakref
from pathlib import Path

import numpy as np

_, library, peer_name = sys.argv
bridge = ctypes.PyDLL(library)
peer = __import__(peer_name)
TYPES = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
# A capsule keeps the pointer to its name, so these must outlive it.
NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
USED_NAMES = {False: b"used_dltensor", True: b"used_dltensor_versioned"}


def c_function(owner, name, result, *arguments):
    return ctypes.PYFUNCTYPE(result, *arguments)((name, owner))


POINTER, TEXT, OBJECT = ctypes.c_void_p, ctypes.c_char_p, ctypes.py_object
pointer_in = c_function(ctypes.pythonapi, "PyCapsule_GetPointer", POINTER, OBJECT, TEXT)
rename = c_function(ctypes.pythonapi, "PyCapsule_SetName", ctypes.c_int, OBJECT, TEXT)
new_capsule = c_function(ctypes.pythonapi, "PyCapsule_New", OBJECT, POINTER, TEXT, POINTER)


class Exported:
    def __init__(self, capsule):
        self.capsule = capsule

    def __dlpack__(self, **_options):
        return self.capsule

    def __dlpack_device__(self):
        return (1, 0)


def through(function, array, versioned=True):
    """The peer's array for what pleat makes of `array`, or None if pleat refuses it."""
    capsule = array.__dlpack__(max_version=(1, 0) if versioned else None)
    result = c_function(bridge, function, POINTER, POINTER)(pointer_in(capsule, NAMES[versioned]))
    if result is None:
        return None
    rename(capsule, USED_NAMES[versioned])
    return peer.from_dlpack(Exported(new_capsule(result, NAMES[versioned], None)))


def transposed(array, versioned=True):
    return through("transposed_versioned" if versioned else "transposed_legacy", array, versioned)


def from_numpy(array):
    return array if peer is np else peer.from_numpy(array)


class RoundTrip(unittest.TestCase):
    def test_every_type_and_layout_keeps_its_memory(self):
        for code, versioned in itertools.product(TYPES, (False, True)):
            whole = (np.arange(35).reshape(5, 7) % 11).astype(code)
            # PyTorch has no negative strides.
            layouts = [whole, whole.T, whole[1:4, ::2]] + [whole[::-1]] * (peer is np)
            for array in layouts:
                with self.subTest(code=code, versioned=versioned, strides=array.strides):
                    back = np.asarray(transposed(from_numpy(array), versioned))
                    np.testing.assert_array_equal(back, array.T, strict=True)
                    self.assertEqual(back.ctypes.data, array.ctypes.data)

    def test_an_empty_array_keeps_its_shape(self):
        self.assertEqual(transposed(peer.zeros((0, 3))).shape, (3, 0))

    def test_memory_lives_exactly_as_long_as_its_last_user(self):
        for versioned in (False, True):
            array = np.ones((300, 300))
            alive = weakref.ref(array)
            back = transposed(from_numpy(array), versioned)
            del array
            gc.collect()
            self.assertIsNotNone(alive())
            self.assertEqual(back.sum(), 90000)
            del back
            gc.collect()
            self.assertIsNone(alive())

    def test_a_result_of_pleats_own_is_handed_over(self):
        image = np.random.default_rng(0).integers(-3, 6, (2, 9, 11)).astype("f4")
        expected = np.zeros_like(image)
        for y, x in itertools.product(range(3), repeat=2):
            expected[:, y : y + 7, x : x + 9] += np.maximum(image[:, y : y + 7, x : x + 9] - 1, 0)
        np.testing.assert_array_equal(np.asarray(through("filtered", from_numpy(image))), expected)

    def test_a_refused_array_is_still_the_peers_to_free(self):
        array = np.ones(3)
        alive = weakref.ref(array)
        self.assertIsNone(transposed(from_numpy(array)))
        del array
        gc.collect()
        self.assertIsNone(alive())

    if peer is np:

        def test_read_only_memory_needs_const_elements(self):
            image = np.ones((1, 3, 3), "f4")
            image.flags.writeable = False
            self.assertIsNone(transposed(image[0]))
            self.assertIsNotNone(through("filtered", image))

        def test_npy_files_of_every_kind(self):
            copy = c_function(bridge, "copy_npy", ctypes.c_bool, TEXT, TEXT)
            shapes = [(5, 33, 70), (1, 1, 1), (2, 0, 3)]
            random = np.random.default_rng(0)
            with tempfile.TemporaryDirectory() as directory:
                theirs, ours = Path(directory, "theirs.npy"), Path(directory, "ours.npy")
                for case in itertools.product(TYPES, "<>", "CF", (1, 2, 3), shapes):
                    code, endian, order, version, shape = case
                    count = np.prod(shape) * np.dtype(code).itemsize
                    bits = random.integers(0, 2 if code == "b1" else 256, count, "u1")
                    array = np.asarray(bits.view(endian + code).reshape(shape), order=order)
                    with self.subTest(case):
                        with open(theirs, "wb") as file:
                            np.lib.format.write_array(file, array, (version, 0))
                        self.assertTrue(copy(bytes(theirs), bytes(ours)))
                        back = np.load(ours)
                        self.assertEqual((back.dtype, back.shape), (np.dtype(code), shape))
                        self.assertEqual(back.tobytes(), array.astype(code).tobytes())

    else:

        def test_bfloat16(self):
            array = peer.arange(6).reshape(2, 3).bfloat16()
            self.assertTrue(peer.equal(transposed(array), array.T))
            self.assertEqual(transposed(array).dtype, peer.bfloat16)


unittest.main(argv=sys.argv[:1])
