"""Checks what bufcast writes with the Python libraries that users load it with.

Usage: check_checkpoints.py PATH_TO_BUFCAST
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
import safetensors.numpy
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM

BUFCAST = sys.argv[1]


def bufcast(*args):
    result = subprocess.run([BUFCAST, *map(str, args), "--force"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def assert_same_bits(got, want, what):
    assert got.dtype == want.dtype and got.shape == want.shape, what
    assert torch.equal(got.reshape(-1).view(torch.uint8), want.reshape(-1).view(torch.uint8)), what


def load_folder(folder):
    index = json.loads((folder / "model.safetensors.index.json").read_text())
    shards = {name: load_file(folder / name) for name in set(index["weight_map"].values())}
    tensors = {name: shards[shard][name] for name, shard in index["weight_map"].items()}
    assert len(tensors) == sum(map(len, shards.values()))
    assert index["metadata"]["total_size"] == sum(t.nbytes for t in tensors.values())
    return tensors


def check_casts(work):
    source = {"f32": torch.randn(700, 999), "f16": torch.randn(33).half(), "bf16": torch.randn(()).bfloat16(), "i32": torch.arange(5).int()}
    save_file(source, work / "in.safetensors")
    for name in ["float64", "float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz"]:
        bufcast("convert", work / "in.safetensors", "-o", work / "out.safetensors", "--to", name, "--scale", "none")
        got = load_file(work / "out.safetensors")
        for key, t in source.items():
            assert_same_bits(got[key], t.to(getattr(torch, name)) if t.is_floating_point() else t, (name, key))


def check_numpy(work):
    large = np.asfortranarray(np.random.default_rng(1).normal(size=(70, 301, 257)).astype(">f4"))
    source = {"large": large, "flags": np.array([True, False]), "ints": np.arange(3, dtype=">i8"), "empty": np.zeros((0, 2))}
    np.savez_compressed(work / "in.npz", **source)
    bufcast("convert", work / "in.npz", "-o", work / "out.safetensors", "--to", "f16")
    bufcast("convert", work / "in.npz", "-o", work / "out.npz", "--to", "f16")
    for got in [safetensors.numpy.load_file(work / "out.safetensors"), np.load(work / "out.npz")]:
        for key, a in source.items():
            want = a.astype("<f2" if a.dtype.kind == "f" else a.dtype.newbyteorder("<"))
            np.testing.assert_array_equal(got[key], want, strict=True)
    np.save(work / "in.npy", large)
    for name in ["bfloat16", "float8_e5m2"]:
        bufcast("convert", work / "in.npy", "-o", work / "out.npy", "--to", name, "--scale", "none")
        dtype = getattr(ml_dtypes, name)
        np.testing.assert_array_equal(np.load(work / "out.npy").view(dtype), large.astype("f4").astype(dtype))


def check_gguf(work):
    values = np.random.default_rng(2).normal(size=(4, 64)).astype("f4")
    q8 = gguf.quantize(values, gguf.GGMLQuantizationType.Q8_0)
    writer = gguf.GGUFWriter(work / "in.gguf", "llama")
    writer.add_array("tokens", ["a", "bc"])
    writer.add_tensor("plain", values)
    writer.add_tensor("q8", q8, raw_dtype=gguf.GGMLQuantizationType.Q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    bufcast("swap", work / "in.gguf", "-o", work / "big.gguf", "--to", "big")
    reader = gguf.GGUFReader(work / "big.gguf")
    assert reader.endianess == gguf.GGUFEndian.BIG and reader.fields["tokens"].contents() == ["a", "bc"]
    np.testing.assert_array_equal(reader.tensors[0].data, values)
    want = q8.reshape(-1, 34)[:, [1, 0, *range(2, 34)]]
    np.testing.assert_array_equal(reader.tensors[1].data.reshape(-1, 34), want)


def quantize(weight, scale):
    """Returns the codes, their scales, and the scales spread over the weight."""
    n, k = weight.shape
    rows, columns = {"tensor": (n, k), "channel": (1, k), "block": (128, 128)}[scale]
    padded = torch.nn.functional.pad(weight.float().abs(), (0, -k % columns, 0, -n % rows))
    grid = padded.unflatten(1, (-1, columns)).unflatten(0, (-1, rows)).amax((1, 3)) / 448
    if scale != "block":  # rounded up to the model's type
        nearest = grid.bfloat16()
        grid = torch.where(nearest < grid, nearest.nextafter(nearest * 2), nearest)
    spread = grid.float().repeat_interleave(rows, 0).repeat_interleave(columns, 1)[:n, :k]
    return (weight.float() / spread).clamp(-448, 448).to(torch.float8_e4m3fn), grid, spread


def check_models(work):
    config = LlamaConfig(vocab_size=300, hidden_size=192, intermediate_size=400, num_hidden_layers=2, num_attention_heads=4)
    model = LlamaForCausalLM(config).bfloat16()
    model.save_pretrained(work / "model", max_shard_size="400KB")
    tokens = torch.arange(20)[None]
    reference = model(tokens).logits.float()

    def assert_runs(folder):
        loaded, report = AutoModelForCausalLM.from_pretrained(folder, dtype="auto", output_loading_info=True)
        assert not report["missing_keys"] and not report["unexpected_keys"], report
        error = (loaded(tokens).logits.float() - reference).norm() / reference.norm()
        print(f"  {folder.name}: logits differ by {error:.1%}")
        assert error < 0.1

    for scale in ["tensor", "channel", "block"]:
        small, back = work / scale, work / f"{scale}-bf16"
        # These matrices end in part of a block, for which block FP8 would leave them out.
        bufcast("convert", work / "model", "-o", small, "--to", "e4m3fn", "--scale", scale, "--loader", "custom" if scale == "block" else "any")
        bufcast("convert", small, "-o", back, "--to", "bf16")
        stored, restored = load_folder(small), load_folder(back)
        for name, weight in model.state_dict().items():
            if "_proj" in name:
                codes, grid, spread = quantize(weight, scale)
                assert_same_bits(stored[name], codes, name)
                assert_same_bits(stored[name + ("_scale_inv" if scale == "block" else "_scale")].reshape(grid.shape), grid, name)
                weight = (codes.float() * spread).bfloat16()
            assert_same_bits(restored[name], weight, name)
        assert (back / "config.json").read_bytes() == (work / "model/config.json").read_bytes()
        assert_runs(back)
        if scale != "block":
            assert_runs(small)


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    for check in [check_casts, check_numpy, check_gguf, check_models]:
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
        print(check.__name__, "ok")
