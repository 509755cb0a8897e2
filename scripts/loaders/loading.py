"""Loads a quantized folder in each way that transformers does, and compares it with the same folder dequantized."""

import io
import re
from contextlib import ExitStack, redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import torch
from compressed_tensors.quantization.lifecycle import forward
from transformers import AutoModel, AutoModelForCausalLM, PreTrainedModel
from transformers.integrations import finegrained_fp8
from transformers.quantizers.quantizer_finegrained_fp8 import FineGrainedFP8HfQuantizer

import tiny
import workers

# A class that users call from_pretrained on.
Entrance = type[PreTrainedModel | AutoModel | AutoModelForCausalLM]

# Both folders hold the same weights, so only the order of rounding differs.
MAX_ERROR = 0.05


def _fp8_matmul(
    inputs: torch.Tensor, codes: torch.Tensor, scales: torch.Tensor, block_size: list[int], bias: torch.Tensor | None = None, **_: object
) -> torch.Tensor:
    """Stands for the GPU's kernel, which takes the size of a block from the config."""
    (rows, columns), (high, wide) = codes.shape, block_size
    if scales.shape != (-(-rows // high), -(-columns // wide)):
        raise ValueError(f"scales of {list(scales.shape)} for a weight of {list(codes.shape)}")
    spread = scales.float().repeat_interleave(high, 0).repeat_interleave(wide, 1)[:rows, :columns]
    return torch.nn.functional.linear(inputs, (codes.float() * spread).to(inputs.dtype), None if bias is None else bias.to(inputs.dtype))


@dataclass
class Loaded:
    entrance: Entrance
    model: PreTrainedModel
    outputs: torch.Tensor
    complaints: set[str]  # keys that are missing, unexpected or of the wrong shape


def load(entrance: Entrance, folder: Path, on_gpu: bool = False) -> Loaded:
    with ExitStack() as stubs:
        stubs.enter_context(redirect_stderr(io.StringIO()))  # progress bars
        # Rounding the activations too would hide a small fault in its noise.
        stubs.enter_context(mock.patch.object(forward, "fake_quantize", lambda x, **_: x))
        if on_gpu:
            stubs.enter_context(mock.patch.object(FineGrainedFP8HfQuantizer, "validate_environment"))
            stubs.enter_context(mock.patch.object(finegrained_fp8, "fp8_linear", _fp8_matmul))
        torch.manual_seed(0)  # for a head that the folder lacks
        model, report = entrance.from_pretrained(folder, dtype="auto", experts_implementation="eager", output_loading_info=True)
        outputs = tiny.outputs(model)
    complaints = {f"{kind} {key}" for kind in ["missing", "unexpected", "mismatched"] for key in report[kind + "_keys"]}
    return Loaded(entrance, model, outputs, complaints)


def fault(reference: Loaded, folder: Path, on_gpu: bool) -> str | None:
    """Says how a quantized folder is misread, if it is."""
    try:
        loaded = load(reference.entrance, folder, on_gpu)
    except Exception as error:
        return workers.one_line(error)
    # The codes and scales of a layer that the class does not have are as harmless as its weight.
    for complaint in sorted(loaded.complaints - reference.complaints):
        if not complaint.startswith("unexpected") or re.sub(r"_(packed|shape|global_scale|scale|scale_inv)$", "", complaint) not in reference.complaints:
            return complaint
    errors = (loaded.outputs - reference.outputs).norm(dim=1) / reference.outputs.norm(dim=1).clamp(min=1e-9)
    # The median, since rounding may send a token to another expert.
    return None if errors.isfinite().all() and errors.median() < MAX_ERROR else f"the outputs differ by {errors.median():.2f}"


def changed_weight(original: Loaded, dequantized: Loaded, tolerance: float) -> str | None:
    """Names a parameter that is further from the original than rounding explains."""
    after = dequantized.model.state_dict()
    for name, before in original.model.named_parameters():
        if (after[name].float() - before.float()).norm() > tolerance * before.float().norm():
            return f"dequantizing does not restore {name}"
    return next(iter(sorted(dequantized.complaints - original.complaints)), None)
