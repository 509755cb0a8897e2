"""Writes quantized_LIBRARY.json: hashes of what onnx or torch makes of a matrix.

Each case is quantized and then dequantized. Element i is (i * 7919 % 2003 - 1001) / 64.
Block j has the scale 2^(j % 5) / divisor, and the zero point zero + 2 * (j % 4).
PyTorch multiplies by a scale's reciprocal, and adds the zero point before it rounds,
so its cases have exact reciprocals and even zero points.
"""
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

ROWS, COLUMNS = 50, 200
MATRIX = ((np.arange(ROWS * COLUMNS) * 7919 % 2003 - 1001) / 64).astype(np.float32).reshape(ROWS, COLUMNS)
Case = dict[str, object]


def terms(shape: tuple[int, ...], divisor: int, zero: int) -> tuple[np.ndarray, np.ndarray]:
    j = np.arange(int(np.prod(shape))).reshape(shape)
    return np.asarray(2.0 ** (j % 5) / divisor, np.float32), np.asarray(zero + 2 * (j % 4))


def case(name: str, block: tuple[int, int], divisor: int, zero: int, codes: np.ndarray, values: np.ndarray) -> Case:
    hashes = [hashlib.sha256(a.astype("<f4").tobytes()).hexdigest()[:16] for a in (codes, values)]
    return {"type": name, "block": block, "divisor": divisor, "zero": zero, "codes": hashes[0], "values": hashes[1]}


def onnx_cases() -> Iterator[Case]:
    import onnx
    from onnx.reference import ReferenceEvaluator

    layouts: list[tuple[tuple[int, int], tuple[int, ...], dict[str, int]]] = [
        ((0, 0), (), {}), ((1, 0), (ROWS,), {"axis": 0}), ((0, 1), (COLUMNS,), {"axis": 1}),
        ((1, 32), (ROWS, 7), {"axis": 1, "block_size": 32}), ((16, 1), (4, COLUMNS), {"axis": 0, "block_size": 16}),
    ]
    for name, divisor, zero in [("INT4", 7, -2), ("UINT4", 8, 5), ("INT8", 50, -3), ("UINT8", 32, 127), ("INT16", 3000, 11), ("UINT16", 4096, 32767)]:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(getattr(onnx.TensorProto, name))
        for block, shape, attributes in layouts:
            scales, zeros = terms(shape, divisor, zero)
            results = [MATRIX]
            for operator in ("QuantizeLinear", "DequantizeLinear"):
                node = onnx.helper.make_node(operator, ["x", "scale", "zero"], ["y"], **attributes)
                results += ReferenceEvaluator(node).run(None, {"x": results[-1], "scale": scales, "zero": zeros.astype(dtype)})
            yield case(name, block, divisor, zero, results[1], results[2])


def torch_cases() -> Iterator[Case]:
    import torch

    x = torch.from_numpy(MATRIX)
    for name, dtype, zero in [("torch.int8", torch.qint8, -4), ("torch.uint8", torch.quint8, 128)]:
        results = {(0, 0): torch.quantize_per_tensor(x, 1 / 32, zero, dtype)}
        for axis, block in enumerate([(1, 0), (0, 1)]):
            scales, zeros = terms((MATRIX.shape[axis],), 32, zero)
            results[block] = torch.quantize_per_channel(x, torch.from_numpy(scales), torch.from_numpy(zeros), axis, dtype)
        for block, codes in results.items():
            yield case(name, block, 32, zero, codes.int_repr().numpy(), codes.dequantize().numpy())


if __name__ == "__main__":
    lines = [json.dumps(c) for c in {"onnx": onnx_cases, "torch": torch_cases}[sys.argv[1]]()]
    Path(__file__).with_name(f"quantized_{sys.argv[1]}.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
