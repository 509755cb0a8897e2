"""Models as they are published, where that differs from what transformers saves of a default config."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from transformers import PreTrainedModel

import tiny

Tensors = dict[str, torch.Tensor]


@dataclass
class Published:
    model_type: str
    settings: tiny.Settings = field(default_factory=dict)
    text_type: str = ""
    dtype: torch.dtype = torch.bfloat16
    edit: Callable[[Tensors], Tensors] = dict
    unstated: str = ""  # a key that config.json lacks

    def save(self, folder: Path) -> type[PreTrainedModel]:
        settings, _ = tiny.working_model(self.model_type)
        if self.text_type:
            settings["text_config"], _ = tiny.working_model(self.text_type)
        settings.get("text_config", settings).update(self.settings)
        model = tiny.random_model(settings)
        torch.nn.Module.to(model, self.dtype)
        model.save_pretrained(folder)
        weights, config = folder / "model.safetensors", folder / "config.json"
        save_file({name: tensor.contiguous().clone() for name, tensor in self.edit(load_file(weights)).items()}, weights, {"format": "pt"})
        config.write_text(json.dumps({key: value for key, value in json.loads(config.read_text()).items() if key != self.unstated}))
        return type(model)


def _renamed(old: str, new: str) -> Callable[[Tensors], Tensors]:
    return lambda tensors: {re.sub(old, new, name): tensor for name, tensor in tensors.items()}


def _transposed_experts(tensors: Tensors) -> Tensors:
    return {name: tensor.transpose(1, 2) if ".experts." in name else tensor for name, tensor in tensors.items()}


def _with_next_token_layer(prefix: str) -> Callable[[Tensors], Tensors]:
    """Adds a layer for multi-token prediction, which transformers does not load."""
    def edit(tensors: Tensors) -> Tensors:
        layer = {prefix + name.split(".layers.1.")[1]: tensor for name, tensor in tensors.items() if ".layers.1." in name}
        own = {prefix + name + ".weight": torch.randn(256, 512).bfloat16() for name in ["eh_proj", "embed_tokens", "shared_head.head"]}
        return tensors | layer | own
    return edit


PUBLISHED = {
    "llama+tied": Published("llama", {"tie_word_embeddings": True}),
    "llama+192-wide": Published("llama", {"hidden_size": 192}),
    "llama+960-wide": Published("llama", {"hidden_size": 960}),
    "llama+uneven-mlp": Published("llama", {"intermediate_size": 400}),
    "llama+12-layers": Published("llama", {"num_hidden_layers": 12}),
    "llama+f16": Published("llama", dtype=torch.float16),
    "llama+f32": Published("llama", dtype=torch.float32),
    "qwen3+no-prefix": Published("qwen3", {"tie_word_embeddings": True}, edit=_renamed(r"^model\.", "")),
    "qwen3_moe+dense-first": Published("qwen3_moe", {"mlp_only_layers": [0]}),
    "qwen3_moe+narrow-experts": Published("qwen3_moe", {"moe_intermediate_size": 64}),
    "qwen3_moe+uneven-experts": Published("qwen3_moe", {"moe_intermediate_size": 192}),
    "qwen3_moe+12-experts": Published("qwen3_moe", {"num_experts": 12, "num_local_experts": 12}),
    "mixtral+f16": Published("mixtral", dtype=torch.float16),
    "mixtral+f32": Published("mixtral", dtype=torch.float32),
    "deepseek_v3+576-rows": Published("deepseek_v3", {"kv_lora_rank": 512}),
    "deepseek_v3+mtp": Published("deepseek_v3", edit=_with_next_token_layer("model.layers.2.")),
    "glm4_moe+mtp": Published("glm4_moe", edit=_with_next_token_layer("model.layers.46.")),
    "qwen3_next+mtp": Published("qwen3_next", edit=_with_next_token_layer("mtp.layers.0.")),
    "qwen3_5_moe+mtp": Published("qwen3_5_moe", edit=_with_next_token_layer("mtp.layers.0.")),
    "qwen3_vl_moe+transposed": Published("qwen3_vl_moe", {"moe_intermediate_size": 384}, edit=_transposed_experts),
    "gemma3+vision-model": Published("gemma3", edit=_renamed(r"^vision_tower\.(?!vision_model)", "vision_tower.vision_model.")),
    "llava+vision-model": Published("llava", edit=_renamed(r"^vision_tower\.(?!vision_model)", "vision_tower.vision_model.")),
    "llava+f16": Published("llava", dtype=torch.float16),
    "llava+no-dtype": Published("llava", unstated="dtype"),
    "llava+qwen2": Published("llava", text_type="qwen2"),
    "llava+phi3": Published("llava", text_type="phi3"),
    "llava+mixtral": Published("llava", text_type="mixtral"),
    "llava_next+mistral": Published("llava_next", text_type="mistral"),
    "internvl+qwen3_moe": Published("internvl", text_type="qwen3_moe"),
    "paligemma+gemma2": Published("paligemma", text_type="gemma2"),
    "mistral3+ministral3": Published("mistral3", text_type="ministral3"),
}
