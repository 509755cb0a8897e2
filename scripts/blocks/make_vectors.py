"""Writes random blocks of each format to FOLDER/NAME.bin, followed by the float32 that ggml decodes from them.

Usage: make_vectors.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np

import ggml

VALUES = 1024

if __name__ == "__main__":
    for name, number in ggml.TYPES.items():
        t = ggml.traits(name)
        blocks = np.random.default_rng(number).bytes(VALUES // t.elements * t.size)
        Path(sys.argv[1], f"{name}.bin").write_bytes(blocks + ggml.decode(name, blocks).astype("<f4").tobytes())
