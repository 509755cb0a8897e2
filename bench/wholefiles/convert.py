"""Converts a checkpoint as PyTorch's users do. Usage: convert.py IN OUT f16|bf16"""

import os
import sys

import torch
from safetensors.torch import load_file, save_file

BLOCK = 128

source, output, name = sys.argv[1:]
dtype = {"f16": torch.float16, "bf16": torch.bfloat16}[name]
tensors, converted = load_file(source), {}
for key, weight in tensors.items():
    if key.endswith("_scale_inv"):
        continue
    if (scales := tensors.get(key + "_scale_inv")) is not None:
        rows, columns = weight.shape
        weight = weight.float()
        weight.view(rows, -1, BLOCK).mul_(scales.repeat_interleave(BLOCK, 0)[:rows, :, None])
    converted[key] = weight.to(dtype)
save_file(converted, output)
with open(output, "rb") as file:
    os.fsync(file.fileno())
