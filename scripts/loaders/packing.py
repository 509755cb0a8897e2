"""Works out whether transformers loads a model whose layers have weight_packed in place of their weight."""

import torch
from torch import nn
from transformers import PreTrainedModel

from tiny import pattern

PACKED = "packed"
NEEDS_WEIGHTS = "the model's code looks for weights that are packed"


def needs_weights(model: PreTrainedModel, quantized: set[str]) -> bool:
    """Tells whether setting up the model's class, as loading does, fails without the weights of those modules."""
    with torch.device("meta"):
        twin = type(model)._from_config(model.config)
    for name, module in twin.named_modules():
        module._is_hf_initialized = False
        if isinstance(module, nn.Linear) and pattern(name) in quantized:
            del module.weight
    try:
        twin.initialize_weights()
    except AttributeError:
        return True
    return False
