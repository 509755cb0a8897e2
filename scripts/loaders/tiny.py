"""Builds and runs a tiny random model of any type that transformers has."""

import copy
import re
import warnings
from collections.abc import Iterator
from typing import Any

import torch
import transformers
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.models.auto import modeling_auto
from transformers.models.auto.configuration_auto import CONFIG_MAPPING

Settings = dict[str, Any]

VOCABULARY = 320
MAX_PARAMETERS = 40_000_000

# The first of these tasks that a type has gives its main class.
TASKS = ["IMAGE_TEXT_TO_TEXT", "SEQ_TO_SEQ_CAUSAL_LM", "SPEECH_SEQ_2_SEQ", "MASKED_LM", "CAUSAL_LM"]

# Most matrices span several blocks of 128. Sizes that a loader could mix up differ.
SIZES = {
    256: "hidden_size d_model n_embd n_embed dim embed_dim emb_dim embedding_size embedding_dim out_hidden_size word_embed_proj_dim "
         "lru_width attention_hidden_size projection_dim text_hidden_size output_dim cross_attention_hidden_size",
    384: "intermediate_size ffn_dim d_ff n_inner encoder_ffn_dim decoder_ffn_dim ffn_hidden_size hidden_dim dff intermediate_size_mlp "
         "dense_intermediate_size mlp_dim d_inner prefix_dense_intermediate_size alignment_intermediate_size projector_hidden_size "
         "merged_hidden_size share_expert_dim",
    128: "moe_intermediate_size expert_ffn_hidden_size shared_expert_intermediate_size shared_intermediate_size q_lora_rank kv_lora_rank "
         "moe_shared_expert_intermediate_size o_lora_rank d_kv head_dim moe_latent_size ext_pw_out_channel nemo_conv_channels",
    VOCABULARY: "vocab_size vocab_size_per_layer_input decoder_vocab_size src_vocab_size tgt_vocab_size unpadded_vocab_size",
    16: "mamba_chunk_size chunk_size mamba_d_state ssm_state_size state_size index_topk",
    4: "num_experts num_local_experts n_routed_experts moe_num_experts zero_expert_num linear_num_value_heads",
    2: "num_attention_heads num_key_value_heads n_head n_heads num_heads num_kv_heads attention_heads encoder_attention_heads "
       "decoder_attention_heads num_experts_per_tok moe_topk moe_k top_k_experts linear_num_key_heads index_n_heads o_groups "
       "num_experts_per_token linear_num_heads num_blocks",
    1: "n_group topk_group first_k_dense_replace num_dense_layers n_groups mamba_n_groups",
}
SIZE_OF = {key: size for size, keys in SIZES.items() for key in keys.split()}
DEPTHS = "num_hidden_layers n_layer n_layers num_layers depth encoder_layers decoder_layers num_decoder_layers num_encoder_layers".split()

# What shrinking by the names above gets wrong, by model type.
MAMBA = {"mamba_n_heads": 8, "mamba_d_head": 64}
MULTIMODAL_ROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [16, 24, 24]}
ROUTING = {"n_routed_experts": 4, "num_experts_per_tok": 2, "n_shared_experts": 1}
ADJUSTMENTS: dict[str, Settings] = {
    "bamba": MAMBA | {"attn_layer_indices": [1]},
    "chameleon": {"vocabulary_map": {"<image>": 300}},
    "cohere_compass_text": {"rope_parameters": {"full_attention": MULTIMODAL_ROPE}},
    "deepseek_ocr2_text": ROUTING | {"mlp_layer_types": ["dense", "sparse"]},
    "deepseek_v2": ROUTING | {"first_k_dense_replace": 1},
    "dots1": ROUTING | {"first_k_dense_replace": 1},
    "esm": {"vocab_size": VOCABULARY, "pad_token_id": 1, "mask_token_id": 2},
    "falcon_h1": MAMBA | {"mamba_d_ssm": 512},
    "gemma3n_text": {"num_kv_shared_layers": 0},
    "gemma3n_vision": {"architecture": "test_resnet", "model_args": None},
    "gemma3n_audio": {"conf_num_hidden_layers": 1},
    "gemma4_text": {"per_layer_config": {}, "num_experts": 4, "top_k_experts": 2, "moe_intermediate_size": 128},
    "gemma4_unified_text": {"per_layer_config": {}},
    "granitemoehybrid": MAMBA | {"layer_types": ["linear_attention", "full_attention"]},
    "hunyuan_v1_dense": {"head_dim": 128},
    "hunyuan_v1_moe": {"head_dim": 128},
    "hunyuan_vl_text": {"head_dim": 128, "rope_parameters": MULTIMODAL_ROPE},
    "janus_vqgan": {"base_channels": 32, "num_embeddings": 64},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1},
    "lfm2": {"num_hidden_layers": 2, "full_attn_idxs": [1], "layer_types": ["conv", "full_attention"]},
    "lfm2_moe": {"layer_types": ["conv", "full_attention"]},
    "mamba2": {"num_heads": 4},
    "mimo_v2_flash": {"num_attention_heads": 4},
    "ministral": {"head_dim": 128},
    "nemotron": {"num_key_value_heads": 2},
    "nemotron_h": {"mamba_num_heads": 8},
    "qwen4_exp_text": {"indexer_n_heads": 2, "indexer_kv_heads": 1, "indexer_head_dim": 128, "indexer_budget": 16, "indexer_compress_ratio": 4},
    "recurrent_gemma": {"num_hidden_layers": 3},
    "step3p5": {"sliding_window": 128},
    "timm_wrapper": {"architecture": "test_resnet", "model_args": None},
    "xmod": {"default_language": "en_XX"},
    "zamba": {"num_hidden_layers": 3, "layers_block_type": ["linear_attention", "hybrid", "hybrid"],
              "attention_hidden_size": 512, "attention_head_dim": 256},
    "zamba2": {"attention_hidden_size": 512, "attention_head_dim": 256, "mamba_headdim": 64, "hybrid_layer_ids": [1]},
    "zaya": {"num_experts_per_tok": 1},
}


def quieten() -> None:
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)


def class_names(mapping: str, model_type: str) -> list[str]:
    names = getattr(modeling_auto, mapping).get(model_type, [])
    return [names] if isinstance(names, str) else list(names)


def classes(model_type: str) -> list[type[PreTrainedModel]]:
    """Returns the classes that may load a folder of the type, the main one first."""
    mappings = [f"MODEL_FOR_{task}_MAPPING_NAMES" for task in TASKS] + ["MODEL_MAPPING_NAMES"]
    mappings += [name for name in dir(modeling_auto) if name.startswith("MODEL_FOR_") and name.endswith("_MAPPING_NAMES")]
    names = dict.fromkeys(name for mapping in mappings for name in class_names(mapping, model_type))
    return [getattr(transformers, name) for name in names if hasattr(transformers, name)]


def model_types() -> list[str]:
    """Returns the types that have a model."""
    mappings = [f"MODEL_FOR_{task}_MAPPING_NAMES" for task in TASKS] + ["MODEL_MAPPING_NAMES"]
    return sorted({name for mapping in mappings for name in getattr(modeling_auto, mapping) if name in CONFIG_MAPPING})


def generates_text(model_type: str) -> bool:
    return any(class_names(f"MODEL_FOR_{task}_MAPPING_NAMES", model_type) for task in ["IMAGE_TEXT_TO_TEXT", "CAUSAL_LM"])


def _shrink_layers(settings: Settings) -> None:
    """Keeps one layer of each kind, and two at least."""
    depth = next((settings[key] for key in DEPTHS if isinstance(settings.get(key), int)), 0)
    lists = {key: value for key, value in settings.items() if isinstance(value, list) and len(value) == depth > 4}
    kinds = [str([values[layer] for values in lists.values()]) for layer in range(depth)]
    kept = sorted({kinds.index(kind) for kind in kinds})[:4]
    if len(kept) == 1 and depth > 1:
        kept.append(1)
    settings.update({key: [values[layer] for layer in kept] for key, values in lists.items()})
    settings.update({key: len(kept) or 2 for key in DEPTHS if isinstance(settings.get(key), int)})


def _shrink(settings: Settings, sizes: dict[str, int]) -> Settings:
    small = dict(settings)
    _shrink_layers(small)
    for key, value in small.items():
        if isinstance(value, dict):
            small[key] = _shrink(value, sizes)
        elif key in sizes and type(value) is int and value > 0:
            small[key] = min(value, sizes[key]) if sizes[key] == 1 else sizes[key]
        elif key in sizes and isinstance(value, list):
            small[key] = [sizes[key]] * len(value)
        elif str(key).endswith(("token_id", "token_index")) and isinstance(value, int) and value >= VOCABULARY:
            small[key] = VOCABULARY - 1 - value % 100
    if "qk_rope_head_dim" in settings and "head_dim" in settings:
        small["head_dim"] = settings["head_dim"]
    return small | ADJUSTMENTS.get(settings.get("model_type", ""), {})


def _candidates(model_type: str) -> Iterator[Settings]:
    """Yields ever more cautious ways to shrink the default config."""
    default = CONFIG_MAPPING[model_type]().to_dict()
    small = _shrink(default, SIZE_OF)
    yield small
    yield {key: value for key, value in small.items() if value != default.get(key) or key == "model_type"}  # the rest is worked out anew
    yield _shrink(default, {key: size for key, size in SIZE_OF.items() if key != "head_dim"})
    yield _shrink(default, {key: 4 if size == 2 and "head" in key else size for key, size in (SIZE_OF | {"head_dim": 64}).items()})
    yield _shrink(default, {key: size for key, size in SIZE_OF.items() if size != 256 and "head" not in key})


def configure(settings: Settings) -> PreTrainedConfig:
    return CONFIG_MAPPING[settings["model_type"]].from_dict(copy.deepcopy(settings))


def build(model_class: type[PreTrainedModel], settings: Settings, device: str) -> PreTrainedModel:
    config = configure(settings)
    if config.get_text_config().__class__ is model_class.config_class:  # as the Auto classes do
        config = config.get_text_config()
    with torch.device(device):
        model: PreTrainedModel = model_class._from_config(config, dtype=torch.bfloat16)
    return model.eval()


def random_model(settings: Settings) -> PreTrainedModel:
    """Returns a model whose blocks differ in magnitude, so that a misplaced scale shows."""
    model_class = classes(settings["model_type"])[0]
    if build(model_class, settings, "meta").num_parameters() > MAX_PARAMETERS:
        raise ValueError("the model stays large")
    torch.manual_seed(0)
    model = build(model_class, settings, "cpu")
    for name, weight in model.named_parameters():
        if weight.ndim in (2, 3) and min(weight.shape[-2:]) >= 16 and weight.is_floating_point():
            rows, columns = (torch.empty(-(-n // 128)).uniform_(0.4, 1.2).repeat_interleave(128)[:n] for n in weight.shape[-2:])
            weight.copy_(torch.randn(weight.shape) * rows[:, None] * columns / 24)
    return model


def outputs(model: PreTrainedModel) -> torch.Tensor:
    """Returns a row of logits, or else of hidden states, for each position of a fixed input."""
    torch.manual_seed(0)
    config, tokens = model.config, torch.arange(5, 21)[None]
    inputs: Settings = {"input_ids": tokens}
    if model.main_input_name == "input_values":
        inputs = {"input_values": torch.randn(1, 4000).to(model.dtype)}
    elif model.main_input_name == "input_features" and hasattr(config, "max_source_positions"):
        inputs = {"input_features": torch.randn(1, config.num_mel_bins, 2 * config.max_source_positions).to(model.dtype)}
    elif model.main_input_name == "pixel_values" and isinstance(getattr(config, "image_size", None), int):
        inputs = {"pixel_values": torch.randn(1, 3, config.image_size, config.image_size).to(model.dtype)}
    if config.is_encoder_decoder:
        inputs["decoder_input_ids"] = tokens
    if model.can_generate():
        inputs["use_cache"] = False
    result = model(**inputs)
    values = result["logits"] if "logits" in result else result["last_hidden_state"]
    rows: torch.Tensor = values.float().flatten(0, -2)
    return rows


def _check_runs(model: PreTrainedModel) -> None:
    values = outputs(model)
    if not values.isfinite().all() or not values.any():
        raise ValueError("the outputs are zero or not finite")


def working_model(model_type: str) -> tuple[Settings, PreTrainedModel]:
    """Returns the first tiny model of the type that runs, or raises the first one's error."""
    errors: list[Exception] = []
    for settings in _candidates(model_type):
        try:
            model = random_model(settings)
            _check_runs(model)
            return settings, model
        except Exception as error:
            errors.append(error)
    raise errors[0]


def pattern(name: str) -> str:
    """Replaces the numbers of layers and experts with #."""
    return re.sub(r"(?<![^.])\d+(?![^.])", "#", name)


def _toggled(settings: Settings) -> Iterator[Settings]:
    for key, value in settings.items():
        if key == "text_config" and isinstance(value, dict):
            yield from (settings | {key: text} for text in _toggled(value))
        elif isinstance(value, bool) and not re.search("^(output|return|tie)_|use_cache|bias|is_encoder_decoder", key):
            yield settings | {key: not value}
        elif key in SIZE_OF and not value:
            yield settings | {key: SIZE_OF[key]}
        elif key == "q_lora_rank":
            yield settings | {key: None}
        elif key == "mlp_only_layers":
            yield settings | {key: [0]}
        elif key == "feed_forward_proj":
            yield settings | {key: "gated-gelu", "is_gated_act": True}


def _matrices(model: PreTrainedModel) -> set[str]:
    return {pattern(name) for name, weight in model.named_parameters() if weight.ndim > 1}


def variants(settings: Settings, model: PreTrainedModel) -> Iterator[tuple[Settings, PreTrainedModel]]:
    """Yields the working models that differ in one setting and have matrices of new names."""
    seen = _matrices(model)
    for changed in _toggled(settings):
        try:
            if _matrices(build(type(model), changed, "meta")) <= seen:
                continue
            variant = random_model(changed)
            _check_runs(variant)
        except Exception:  # not every setting may change alone
            continue
        seen |= _matrices(variant)
        yield changed, variant
