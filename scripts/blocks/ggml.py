"""Calls ggml's own block code, in the libggml-base that GGML_LIBRARY names."""

import ctypes
import os

import numpy as np


class Traits(ctypes.Structure):
    """The start of struct ggml_type_traits."""

    _fields_ = [
        ("name", ctypes.c_char_p),
        ("elements", ctypes.c_int64),
        ("interleave", ctypes.c_int64),
        ("size", ctypes.c_size_t),
        ("is_quantized", ctypes.c_bool),
        ("to_float", ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)),
    ]


library = ctypes.CDLL(os.environ["GGML_LIBRARY"])
library.ggml_get_type_traits.restype = ctypes.POINTER(Traits)

# Q2_0 is missing, because no packaged release of ggml has it yet.
TYPES = {
    "Q4_0": 2, "Q4_1": 3, "Q5_0": 6, "Q5_1": 7, "Q8_0": 8, "Q2_K": 10, "Q3_K": 11, "Q4_K": 12, "Q5_K": 13, "Q6_K": 14,
    "IQ2_XXS": 16, "IQ2_XS": 17, "IQ3_XXS": 18, "IQ1_S": 19, "IQ4_NL": 20, "IQ3_S": 21, "IQ2_S": 22, "IQ4_XS": 23,
    "IQ1_M": 29, "TQ1_0": 34, "TQ2_0": 35, "MXFP4": 39, "NVFP4": 40, "Q1_0": 41,
}


def traits(name: str) -> Traits:
    found: Traits = library.ggml_get_type_traits(TYPES[name]).contents
    assert found.name.decode().upper() == name, f"type {TYPES[name]} is {found.name}, not {name}"
    return found


def decode(name: str, blocks: bytes) -> np.ndarray:
    t = traits(name)
    values = np.empty(len(blocks) // t.size * t.elements, np.float32)
    t.to_float(blocks, values.ctypes.data, values.size)
    return values
