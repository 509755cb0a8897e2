"""Checks with PyTorch, safetensors and transformers what bufcast makes of PyTorch files and of shards.

Usage: check_torch.py PATH_TO_BUFCAST [MORE_PYTORCH_FILES...]
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from make_torch import flatten
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM


def convert(source: Path, target: Path, *flags: str) -> None:
    result = subprocess.run([sys.argv[1], "convert", str(source), "-o", str(target), "--force", *flags], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def check_file(source: Path, work: Path) -> None:
    want = dict(flatten(torch.load(source, map_location="cpu")))
    for flags in ["", "--to f64 --all"]:
        convert(source, work / "out.safetensors", *flags.split())
        got = load_file(work / "out.safetensors")
        assert got.keys() == want.keys(), source
        for name, tensor in want.items():
            tensor = tensor.double() if flags and tensor.is_floating_point() else tensor
            assert (got[name].dtype, got[name].shape) == (tensor.dtype, tensor.shape), (source, name)
            assert torch.equal(got[name].flatten().view(torch.uint8), tensor.flatten().view(torch.uint8)), (source, name)


def random_view(base: torch.Tensor) -> torch.Tensor:
    """Returns a view whose strides may be anything, zero and overlapping too."""
    shape = [random.choice([1, 2, 3, 7, 33]) for _ in range(random.randrange(5))]
    strides = [random.choice([0, 1, 2, 7, 33, 1000, 5000]) for _ in shape]
    return base.as_strided(shape, strides, random.randrange(1000))


def check_views(work: Path) -> None:
    bases = [(torch.randn(1_000_000) * 50).to(dtype) for dtype in [torch.float32, torch.bfloat16, torch.int8, torch.complex64]]
    large = torch.randn(1500, 2100)
    views = {"small": [random_view(random.choice(bases)) for _ in range(300)], "large": [large.T, large[::2, 5:], large.view(30, 50, 2100).permute(2, 0, 1)]}
    for is_zip in [True, False]:
        torch.save(views, work / "views.pt", _use_new_zipfile_serialization=is_zip)
        check_file(work / "views.pt", work)


def save_as_pickles(model: torch.nn.Module, folder: Path, shards: int) -> None:
    """Saves as transformers did before safetensors: a tied weight is there under both names."""
    model.config.save_pretrained(folder)
    state = model.state_dict()
    if shards == 1:
        torch.save(state, folder / "pytorch_model.bin")
        return
    weight_map = {name: f"pytorch_model-{i % shards + 1:05}-of-{shards:05}.bin" for i, name in enumerate(state)}
    for shard in set(weight_map.values()):
        torch.save({name: tensor for name, tensor in state.items() if weight_map[name] == shard}, folder / shard)
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"metadata": {"total_size": 0}, "weight_map": weight_map}))


def check_model(work: Path, shards: int) -> None:
    config = LlamaConfig(vocab_size=300, hidden_size=64, intermediate_size=96, num_hidden_layers=2, num_attention_heads=4, tie_word_embeddings=True)
    model, tokens = LlamaForCausalLM(config).eval(), torch.arange(20)[None]
    save_as_pickles(model, work / "pickles", shards)
    convert(work / "pickles", work / "plain")
    convert(work / "pickles", work / "resharded", "--max-shard-size", "100KB")
    convert(work / "resharded", work / "whole", "--max-shard-size", "5GB")
    config.save_pretrained(work / "merged")
    convert(work / "resharded", work / "merged" / "model.safetensors")
    for name in ["plain", "resharded", "whole", "merged"]:
        loaded, report = AutoModelForCausalLM.from_pretrained(work / name, use_safetensors=True, output_loading_info=True)
        assert not report["missing_keys"] and not report["unexpected_keys"], (name, report)
        assert loaded.lm_head.weight is loaded.model.embed_tokens.weight, name
        assert torch.equal(loaded(tokens).logits, model(tokens).logits), name


if __name__ == "__main__":
    torch.manual_seed(0)
    random.seed(0)
    torch.set_grad_enabled(False)
    with tempfile.TemporaryDirectory() as folder:
        check_views(Path(folder))
        for path in sys.argv[2:]:
            check_file(Path(path), Path(folder))
        for count in [1, 3]:
            check_model(Path(folder) / str(count), count)
    print("check_torch ok")
