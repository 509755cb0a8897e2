"""Works out which layouts transformers reads for one saved tensor."""

import inspect
import re

import torch
from torch import nn
from transformers import PreTrainedModel
from transformers.core_model_loading import Concatenate, MergeModulelist, Transpose, WeightConverter
from transformers.integrations.finegrained_fp8 import FP8Experts
from transformers.quantizers.base import MODULES_TO_PATCH_FOR_QUANTIZATION
from transformers.quantizers.quantizers_utils import should_convert_module

from naming import Naming

BLOCK = "block"  # block FP8, with or without a GPU
BLOCK_ON_GPU = "block-on-gpu"  # only where the loader computes in FP8
COMPRESSED = "compressed"  # compressed-tensors


def is_replaced(name: str, module: nn.Module) -> bool:
    """Tells whether a loader makes a quantized layer of a module unless the config lists it."""
    return isinstance(module, nn.Linear) or name.endswith(".experts")


def _running_code(module_class: type) -> str:
    """Returns the source of a class without the methods that only set it up."""
    methods = [method for name, method in vars(module_class).items() if inspect.isfunction(method) and not re.search("init|tie|embeddings", name)]
    return "".join(inspect.getsource(method) for method in methods if method.__module__.startswith("transformers."))


def _weight_is_used_outside(model: PreTrainedModel, name: str) -> bool:
    """Tells whether a layer's parent reads its weight, and so would see codes without their scale."""
    parent, _, leaf = name.rpartition(".")
    return re.search(rf"self\.{leaf}\.weight\b(?!\.device|\.shape)", _running_code(type(model.get_submodule(parent)))) is not None


def _has_fp8_twin(model: PreTrainedModel, experts: nn.Module) -> bool:
    """Tells whether the FP8 experts that replace these have the same parameters and compute the same."""
    if getattr(experts, "is_transposed", True) or experts.has_bias or not experts.is_concatenated:
        return False
    try:
        with torch.device("meta"):
            twin = FP8Experts(experts.config, block_size=(128, 128), has_gate=bool(experts.has_gate))
    except (AttributeError, KeyError, TypeError):
        return False
    shapes = {name: weight.shape for name, weight in twin.named_parameters() if not name.endswith("_scale_inv")}
    if shapes != {name: weight.shape for name, weight in experts.state_dict().items()}:
        return False
    activation = "_apply_gate" if experts.has_gate else "act_fn"
    sample = torch.linspace(-30, 30, 2 * shapes["down_proj"][-1])[None]
    return all(torch.allclose(getattr(twin, activation)(x), getattr(experts, activation)(x), atol=1e-4) for x in [sample, -sample, sample.abs()])


def _stays_wide(model: PreTrainedModel, parameter: str) -> bool:
    patterns = [*(model._keep_in_fp32_modules or []), *(model._keep_in_fp32_modules_strict or [])]
    return any(re.search(glob.replace("*", ".*"), parameter) for glob in patterns) or not should_convert_module(parameter.rpartition(".")[0], patterns)


def refusals(naming: Naming) -> dict[str, str]:
    """Says why a model does not load in a layout, whichever of its layers are quantized."""
    reasons = {}
    if any(type(module).__name__ in MODULES_TO_PATCH_FOR_QUANTIZATION for module in naming.model.modules()):
        reasons[COMPRESSED] = "the loader swaps its experts for layers of other names"
    for rule in naming.converters:
        if len(rule.target_patterns) > 1 and any(source.endswith(".weight") for source in rule.source_patterns):
            reasons[BLOCK] = "without an FP8 GPU the loader cannot split its weights"
            if all("experts" in source for source in rule.source_patterns):
                reasons[COMPRESSED] = "the loader cannot regroup its experts"
    return reasons


def _only(converter: WeightConverter, *operations: type) -> bool:
    return len(converter.target_patterns) == 1 and all(isinstance(operation, operations) for operation in converter.operations)


def classify(naming: Naming, saved: str, rank: int) -> tuple[str, frozenset[str]] | None:
    """Returns a tensor's kind and layouts, or None if it does not become one quantized layer or a part of one."""
    model = naming.model
    parameter, converter = naming.load(saved)
    name = parameter.rpartition(".")[0]
    module = model.get_submodule(name)
    if isinstance(module, nn.Linear) and converter is None:
        kind, layouts = "linear", {COMPRESSED, BLOCK}
        if type(module) is not nn.Linear:  # no loader applies a subclass's scale
            layouts.clear()
        elif _weight_is_used_outside(model, name):
            layouts.remove(BLOCK)
    elif not name.endswith(".experts") or naming.state[parameter].ndim != 3:
        return None
    elif rank == 3:
        # Without a GPU, the loader applies only scales that are named after a 2-D weight.
        kind, layouts = "stack", set()
        if (converter is None or _only(converter, Transpose)) and _has_fp8_twin(model, module):
            layouts.add(BLOCK_ON_GPU)
    elif converter is not None and _only(converter, MergeModulelist, Concatenate) and saved.endswith(".weight"):
        kind, layouts = "expert", set()
        if all("experts" in source and source.endswith(".weight") for source in converter.source_patterns):
            layouts.add(COMPRESSED)
        if _has_fp8_twin(model, module):
            layouts.add(BLOCK)
    else:
        return None
    if _stays_wide(model, parameter + "_scale"):  # compressed-tensors gives a weight its scale's type
        layouts.discard(COMPRESSED)
    if _stays_wide(model, parameter) or naming.load(saved, "_scale_inv")[0] != parameter + "_scale_inv":
        layouts.clear()
    return kind, frozenset(layouts)
