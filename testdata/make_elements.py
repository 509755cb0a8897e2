"""Writes elements/: float32 inputs and what PyTorch and ml_dtypes make of them.

Each TYPE.bin is inputs.f32 cast to TYPE, on which both libraries must agree
but for NaN payloads and overflow: there the file has the value of ml_dtypes,
which does not saturate. TYPE.f32 is every code of an 8-bit TYPE as float32.
"""
from pathlib import Path

import ml_dtypes
import numpy as np
import torch

TYPES = {
    "f16": (torch.float16, np.float16),
    "bf16": (torch.bfloat16, ml_dtypes.bfloat16),
    "e4m3fn": (torch.float8_e4m3fn, ml_dtypes.float8_e4m3fn),
    "e4m3fnuz": (torch.float8_e4m3fnuz, ml_dtypes.float8_e4m3fnuz),
    "e5m2": (torch.float8_e5m2, ml_dtypes.float8_e5m2),
    "e5m2fnuz": (torch.float8_e5m2fnuz, ml_dtypes.float8_e5m2fnuz),
}


def inputs():
    random = np.random.default_rng(1)
    # Every tie of the float8 formats has at most four mantissa bits.
    ties = np.arange(107 << 4, 144 << 4, dtype=np.uint32) << 19
    wide_ties = np.concatenate([(random.integers(0, 0x7F800000 >> s, 300) << s) for s in (12, 15)])
    edges = np.array([1, 0x8000, 0x477FF000, 0x7F7F8000, 0x7F800000])
    near = np.concatenate([ties, wide_ties, edges]).astype(np.uint32)
    bits = np.concatenate([near - 1, near, near + 1])
    bits |= random.integers(0, 2, len(bits), dtype=np.uint32) << 31
    return bits.view(np.float32)


def main():
    folder = Path(__file__).parent / "elements"
    x = inputs()
    x.astype("<f4").tofile(folder / "inputs.f32")
    codes = np.arange(256, dtype=np.uint8)
    for name, (torch_type, numpy_type) in TYPES.items():
        with np.errstate(all="ignore"):
            cast = x.astype(numpy_type)
        by_torch = torch.from_numpy(x).to(torch_type).view(torch.uint8).numpy().view(numpy_type)
        finite = np.isfinite(cast.astype(np.float32))
        assert cast[finite].tobytes() == by_torch[finite].tobytes(), name
        cast.tofile(folder / f"{name}.bin")
        if cast.itemsize == 1:
            wide = codes.view(numpy_type).astype(np.float32)
            assert np.array_equal(wide, torch.from_numpy(codes).view(torch_type).float().numpy(), equal_nan=True), name
            wide.astype("<f4").tofile(folder / f"{name}.f32")
    codes.view(ml_dtypes.float8_e8m0fnu).astype("<f4").tofile(folder / "e8m0.f32")
    print(f"{len(x)} inputs; PyTorch {torch.__version__}, ml_dtypes {ml_dtypes.__version__}")


main()
