"""Writes tiny.safetensors and checkpoints/ beside this script.

Expected values come from PyTorch, transformers, compressed-tensors, numpy and gguf.
"""

from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
import torch
from compressed_tensors.compressors.quantized_compressors.fp4_quantized import unpack_fp4_from_uint8
from safetensors.torch import save_file
from transformers import LlamaConfig, LlamaForCausalLM
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

HERE = Path(__file__).parent
OUT = HERE / "checkpoints"
PT = {"format": "pt"}


def tiny_model():
    config = LlamaConfig(vocab_size=48, hidden_size=16, intermediate_size=40, num_hidden_layers=2, num_attention_heads=2)
    weights = LlamaForCausalLM(config).state_dict()
    save_file(weights, HERE / "tiny.safetensors", PT)
    save_file({name: w.bfloat16() for name, w in weights.items()}, OUT / "tiny.bf16.safetensors", PT)


def fp8(*shape):
    return (torch.randn(shape) * 100).clamp(-448, 448).to(torch.float8_e4m3fn)


def octets(*shape, low=0, high=256):
    return torch.randint(low, high, shape, dtype=torch.uint8)


def scaled(codes, grid, rows, columns):
    spread = grid.float().repeat_interleave(rows, 0).repeat_interleave(columns, 1)
    return codes.float() * spread[: codes.shape[0], : codes.shape[1]]


def schemes():
    """One weight in each scheme, in one file, and what they mean."""
    stored, meant = {}, {}

    def add(module, value, **tensors):
        meant[f"{module}.weight"] = value
        stored.update({f"{module}.{leaf}": t for leaf, t in tensors.items()})

    q, s = fp8(3, 5), torch.rand(())
    add("tensor", q.float() * s, weight=q, weight_scale=s, input_scale=torch.rand(1))
    q, s = fp8(7, 9), torch.rand(7, 1).bfloat16()
    add("channel", q.float() * s.float(), weight=q, weight_scale=s)
    q, s = fp8(130, 131), torch.rand(2, 2)
    add("block", scaled(q, s, 128, 128), weight=q, weight_scale_inv=s)
    q, s = torch.randn(4, 3, 2, 2).to(torch.float8_e5m2), torch.rand(1).half()
    add("comfy", q.float() * s.float(), weight=q, scale_weight=s, scale_input=torch.ones(()))
    stored["scaled_fp8"] = torch.empty(0, dtype=torch.float8_e4m3fn)
    q, s = fp8(5, 64), octets(5, 2, low=110, high=130)
    add("mxfp8", scaled(q, s.view(torch.float8_e8m0fnu), 1, 32), weight=q, weight_scale=s)

    q, s, g = octets(6, 24), fp8(6, 3), torch.rand(1)
    values = unpack_fp4_from_uint8(q, 6, 48, torch.float32)
    add("modelopt", scaled(values, s.float() * g, 1, 16), weight=q, weight_scale=s, weight_scale_2=g)
    add("nvfp4", scaled(values, s.float() / g, 1, 16), weight_packed=q, weight_scale=s, weight_global_scale=g)

    q, s = octets(2, 5, 3, 16), octets(2, 5, 3, low=110, high=130)
    stored.update({"experts.down_proj_blocks": q, "experts.down_proj_scales": s})
    meant["experts.down_proj"] = convert_moe_packed_tensors(q, s, dtype=torch.float32)

    save_file({name: t.clone() for name, t in stored.items()}, OUT / "schemes.safetensors", PT)
    save_file({name: t.bfloat16() for name, t in meant.items()}, OUT / "schemes.bf16.safetensors", PT)


def arrays():
    counting = np.arange(24).reshape(2, 3, 4)
    np.save(OUT / "fortran.npy", np.asfortranarray(counting.astype(">f8")))
    np.save(OUT / "bfloat16.npy", counting.astype(ml_dtypes.bfloat16))
    members = {"floats": np.asfortranarray(counting.astype("<f4")), "ints": counting.astype(">i2"), "scalar": np.float16(1.5)}
    np.savez(OUT / "stored.npz", **members)
    np.savez_compressed(OUT / "deflated.npz", **members)


def gguf_twins():
    """The gguf package swaps only plain numbers, so the twins hold no blocks."""
    for name, order in [("little", gguf.GGUFEndian.LITTLE), ("big", gguf.GGUFEndian.BIG)]:
        writer = gguf.GGUFWriter(OUT / f"{name}.gguf", "llama", endianess=order)
        writer.add_int16("answer", -42)
        writer.add_float64("ratio", 0.25)
        writer.add_array("tokens", ["a", "größe", ""])
        writer.add_array("scores", [1.5, -2.5])
        for dtype in ["f2", "f4", "f8", "i1", "i2", "i4", "i8"]:
            writer.add_tensor(dtype, np.arange(6, dtype=dtype).reshape(2, 3))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    torch.manual_seed(1)
    tiny_model()
    schemes()
    arrays()
    gguf_twins()
