"""Compares the error of bufcast's quantizers with that of compressed-tensors' own.

compressed-tensors unpacks what bufcast writes. The check fails if a relative RMS error is
larger than that of compressed-tensors' default, the scales from each group's extremes.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from compressed_tensors.compressors.nvfp4.helpers import unpack_fp4_from_uint8
from compressed_tensors.quantization import QuantizationArgs, preset_name_to_scheme
from compressed_tensors.quantization.lifecycle.forward import dequantize, quantize
from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam
from safetensors.torch import load_file, save_file

PRESETS = {"nvfp4": "NVFP4A16", "mxfp4": "MXFP4A16", "mxfp8": "MXFP8A16", "int8": "W8A8"}  # only the weights' arguments are used
# Equal errors may differ by this much in float32.
SLACK = 1 + 1e-6


def generated() -> dict[str, torch.Tensor]:
    torch.manual_seed(1)
    shape = 256, 1024
    matrices = {"normal": torch.randn(shape), **{f"Student's t, {n}": torch.distributions.StudentT(n).sample(shape) for n in [2, 3, 5]}}
    types = {"bf16": torch.bfloat16, "f16": torch.float16, "f32": torch.float32}
    return {f"{name}, {short}": (matrix / 50).to(dtype) for name, matrix in matrices.items() for short, dtype in types.items()}


def trained(files: list[Path]) -> dict[str, torch.Tensor]:
    """Returns the larger float tensors of the files, as matrices."""
    tensors = {f"{file.stem} {name}": tensor for file in files for name, tensor in load_file(file).items()}
    matrices = {name: tensor.flatten(1) for name, tensor in tensors.items() if tensor.ndim >= 2 and tensor.is_floating_point()}
    return {name: matrix for name, matrix in matrices.items() if matrix.shape[1] % 32 == 0 and matrix.numel() >= 4096}


def theirs(matrix: torch.Tensor, arguments: QuantizationArgs) -> torch.Tensor:
    global_scale = generate_gparam(matrix.min(), matrix.max()) if arguments.strategy == "tensor_group" else None
    groups = matrix.unflatten(1, (-1, arguments.group_size or matrix.shape[1]))
    scale, zero = calculate_qparams(groups.amin(-1), groups.amax(-1), arguments, global_scale)
    codes = quantize(matrix, scale, zero, arguments, global_scale=global_scale)
    return dequantize(codes.float(), scale.float(), global_scale=global_scale)


def ours(written: dict[str, torch.Tensor], name: str, shape: torch.Size) -> torch.Tensor:
    codes = written[name] if name in written else unpack_fp4_from_uint8(written[name + "_packed"], *shape)
    scale = written[name + "_scale"]
    scale = 2.0 ** (scale.float() - 127) if scale.dtype == torch.uint8 else scale.float()
    return dequantize(codes.float(), scale, global_scale=written.get(name + "_global_scale"))


def error(matrix: torch.Tensor, restored: torch.Tensor) -> float:
    return float((restored.double() - matrix.double()).norm() / matrix.double().norm())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bufcast", type=Path)
    parser.add_argument("files", type=Path, nargs="*", help="safetensors with trained weights, to try besides the generated ones")
    options = parser.parse_args()
    matrices, worse = generated() | trained(options.files), 0
    with tempfile.TemporaryDirectory() as work:
        source, written = Path(work, "in.safetensors"), {}
        save_file({f"layer{i}.weight": matrix.contiguous() for i, matrix in enumerate(matrices.values())}, source)
        for target in PRESETS:
            output = Path(work, target + ".safetensors")
            subprocess.run([options.bufcast, "convert", source, "-o", output, "--to", target], check=True, capture_output=True)
            written[target] = load_file(output)
        print("".join(f"{target:20}" for target in PRESETS) + "(bufcast, and compressed-tensors)")
        for i, (title, matrix) in enumerate(matrices.items()):
            for target, preset in PRESETS.items():
                mine = error(matrix, ours(written[target], f"layer{i}.weight", matrix.shape))
                other = error(matrix, theirs(matrix, preset_name_to_scheme(preset, ["Linear"]).weights))
                worse += not mine <= other * SLACK
                print(f"{mine:.5f} {other:.5f}".ljust(20), end="")
            print(title)
    sys.exit(f"{worse} errors are larger than compressed-tensors'" if worse else 0)


if __name__ == "__main__":
    main()
