"""Packs tiny models with compressed-tensors and MLX, and checks what bufcast dequantizes them to.

Every weight must have the producer's bits, and transformers must load the folder.

Usage: check_quantized.py PATH_TO_BUFCAST PYTHON_WITH_MLX
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from compressed_tensors import ModelCompressor
from compressed_tensors.quantization import QuantizationArgs, QuantizationConfig, QuantizationScheme, apply_quantization_config
from compressed_tensors.quantization.utils import calculate_qparams
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM

Weights = dict[str, torch.Tensor]
TOKENS = torch.arange(12)[None]


def tiny_model() -> LlamaForCausalLM:
    torch.manual_seed(1)
    config = LlamaConfig(vocab_size=64, hidden_size=128, intermediate_size=384, num_hidden_layers=2, num_attention_heads=4, num_key_value_heads=1)
    return LlamaForCausalLM(config).bfloat16()


def convert(source: Path, target: Path, *flags: str) -> str:
    result = subprocess.run([sys.argv[1], "convert", str(source), "-o", str(target), "--to", "bf16", "--force", *flags], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def logits(folder: Path) -> torch.Tensor:
    model, info = AutoModelForCausalLM.from_pretrained(folder, output_loading_info=True)
    assert not any(info.values()), info
    return model(TOKENS).logits


def check_folder(folder: Path, want: Weights) -> None:
    got = load_file(folder / "model.safetensors")
    assert got.keys() == want.keys(), got.keys() ^ want.keys()
    for name, weight in want.items():
        assert got[name].dtype == weight.dtype and torch.equal(got[name].view(torch.int16), weight.view(torch.int16)), name
    assert "quantization" not in (folder / "config.json").read_text()
    model = tiny_model()
    model.load_state_dict(want)
    model.save_pretrained(folder.parent / "reference")
    assert torch.equal(logits(folder), logits(folder.parent / "reference"))


def calibrate(layer: torch.nn.Linear, arguments: QuantizationArgs) -> None:
    """Sets the scales from the range of each group, with the columns in a random order if that is asked for."""
    weight = layer.weight.data
    if hasattr(layer, "weight_g_idx"):
        order = torch.randperm(weight.shape[1])
        layer.weight_g_idx.data[order] = (torch.arange(weight.shape[1]) // arguments.group_size).int()
        weight = weight[:, order]
    groups = weight.reshape(*layer.weight_scale.shape, -1)
    scale, zero_point = calculate_qparams(groups.amin(-1), groups.amax(-1), arguments)
    layer.weight_scale.data = scale.to(layer.weight_scale.dtype)
    if hasattr(layer, "weight_zero_point"):
        layer.weight_zero_point.data = zero_point.to(layer.weight_zero_point.dtype)


def check_compressed(work: Path, layout: str, groups: dict[str, QuantizationArgs]) -> None:
    model = tiny_model()
    schemes = {f"group_{i}": QuantizationScheme(targets=[target], weights=arguments, format=layout) for i, (target, arguments) in enumerate(groups.items())}
    apply_quantization_config(model, QuantizationConfig(config_groups=schemes, ignore=["lm_head"]), show_progress=False)
    for layer in model.modules():
        if hasattr(layer, "quantization_scheme"):
            calibrate(layer, layer.quantization_scheme.weights)
    compressor = ModelCompressor.from_pretrained_model(model, quantization_format=layout)
    compressor.compress_model(model)
    model.save_pretrained(work / "in")
    compressor.update_config(work / "in")
    assert any(name.endswith("weight_packed") for name in load_file(work / "in/model.safetensors")) == ("pack" in layout)
    compressor.decompress_model(model)
    convert(work / "in", work / "out")
    check_folder(work / "out", {name: weight for name, weight in model.state_dict().items() if name.endswith(".weight")})
    convert(work / "in", work / "part", "--keep", "*.1.mlp.*")
    assert torch.equal(logits(work / "part"), logits(work / "out"))


def check_mlx(work: Path, quantization: dict[str, object]) -> None:
    tiny_model().save_pretrained(work / "plain")
    (work / "in").mkdir()
    files = [work / "plain/model.safetensors", work / "in/model.safetensors", work / "expected.safetensors"]
    subprocess.run([sys.argv[2], str(Path(__file__).with_name("pack_mlx.py")), *map(str, files), json.dumps(quantization)], check=True)
    config = json.loads((work / "plain/config.json").read_text())
    (work / "in/config.json").write_text(json.dumps(config | {"quantization": quantization, "quantization_config": quantization}))
    assert "MLX's names" in convert(work / "in", work / "out")
    check_folder(work / "out", load_file(files[2]))


def main() -> None:
    def integers(bits: int, **more: object) -> QuantizationArgs:
        return QuantizationArgs(num_bits=bits, type="int", **more)

    layers = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
    compressed = [
        ("pack-quantized", {"Linear": integers(4, group_size=32)}),
        ("pack-quantized", {"Linear": integers(4, group_size=64, symmetric=False, actorder="group")}),
        ("pack-quantized", {f"re:.*{layer}": integers(bits, group_size=32, symmetric=False) for layer, bits in zip(layers, [1, 2, 3, 5, 6, 7, 8])}),
        ("pack-quantized", {"re:.*attn.*proj": integers(8, strategy="channel"), "re:.*mlp.*proj": integers(4, strategy="channel", symmetric=False)}),
        ("int-quantized", {"re:.*attn.*proj": integers(8, strategy="tensor"), "re:.*mlp.*proj": integers(8, strategy="channel")}),
        ("mxfp4-pack-quantized", {"Linear": QuantizationArgs(num_bits=4, type="float", group_size=32, scale_dtype=torch.uint8, zp_dtype=torch.uint8)}),
    ]
    overrides = {
        f"model.layers.0.{module}.{layer}": {"bits": bits, "group_size": group}
        for module, layer, bits, group in zip(["self_attn"] * 4 + ["mlp"], layers, [2, 3, 5, 6, 8], [128, 64, 32, 32, 32])
    }
    mlx: list[dict[str, object]] = [
        {"bits": 4, "group_size": 64, **overrides},
        {"bits": 4, "group_size": 32, "mode": "mxfp4", "lm_head": {"bits": 8, "group_size": 64}},
        {"bits": 8, "group_size": 32, "mode": "mxfp8"},
        {"bits": 4, "group_size": 16, "mode": "nvfp4"},
    ]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder) / "work"
        for layout, groups in compressed:
            check_compressed(work, layout, groups)
            shutil.rmtree(work)
        for quantization in mlx:
            check_mlx(work, quantization)
            shutil.rmtree(work)
    print(f"{len(compressed)} models of compressed-tensors and {len(mlx)} of MLX have their producers' bits and load in transformers")


if __name__ == "__main__":
    main()
