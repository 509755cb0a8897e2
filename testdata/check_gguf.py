"""Checks bufcast's GGUF files against llama.cpp, on small random models.

For each target it compares the type of every tensor with llama-quantize's choice, and how far
llama.cpp's logits for either file lie from those of the F16 model. It also checks that bufcast
reads llama-quantize's files, whole and split, with ggml's own values.

Usage: check_gguf.py BUFCAST LLAMA_PREFIX, where LLAMA_PREFIX holds llama.cpp's bin and lib.
"""

import ctypes
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import gguf
import numpy as np
from safetensors.numpy import load_file

# bufcast's name for each target, and llama-quantize's.
TARGETS = {name: name for name in ["q4_k_m", "q5_k_m", "q8_0", "q4_0", "q4_1", "q5_0", "q5_1", "q6_k", "bf16", "f32"]}
RUN_TARGETS = ["q4_k_m", "q5_k_m", "q8_0"]
# A model is one draw: with equal errors in the weights, its divergence differs by a third either way.
# So what counts is the geometric mean over the models.
NOISE = 1.05
VOCABULARY = 512


@dataclass
class Model:
    name: str
    layers: int
    width: int = 256
    inner: int = 256
    experts: int = 0
    is_tied: bool = False


MODELS = [Model("dense", 16), Model("odd", 4, width=288, inner=320, is_tied=True), Model("mixtral", 4, experts=8), Model("moe", 8, experts=4)]


def add_metadata(writer: gguf.GGUFWriter, model: Model) -> None:
    writer.add_block_count(model.layers)
    writer.add_context_length(256)
    writer.add_embedding_length(model.width)
    writer.add_feed_forward_length(model.inner)
    writer.add_head_count(model.width // 32)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    if model.experts:
        writer.add_expert_count(model.experts)
        # With all experts in use, a small error cannot flip the router and drown the rest.
        writer.add_expert_used_count(model.experts)
    tokens = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
    kinds = [2, 3, 3] + [6] * 256
    writer.add_tokenizer_model("llama")
    writer.add_token_types(kinds + [1] * (VOCABULARY - len(kinds)))
    writer.add_token_list(tokens + [f"word{i}" for i in range(VOCABULARY - len(tokens))])
    writer.add_token_scores([0.0] * VOCABULARY)


def write_model(path: Path, model: Model) -> None:
    generator = np.random.default_rng(1)
    writer = gguf.GGUFWriter(path, "llama")
    add_metadata(writer, model)

    def matrix(name: str, *shape: int, dtype: str = "f2") -> None:
        writer.add_tensor(f"{name}.weight", (generator.standard_t(6, shape) * 0.6 / shape[-1] ** 0.5).astype(dtype))

    def norm(name: str) -> None:
        writer.add_tensor(f"{name}.weight", np.ones(model.width, "f4"))

    matrix("token_embd", VOCABULARY, model.width)
    norm("output_norm")
    if not model.is_tied:
        matrix("output", VOCABULARY, model.width)
    stack, suffix = ([model.experts], "_exps") if model.experts else ([], "")
    for layer in range(model.layers):
        norm(f"blk.{layer}.attn_norm")
        norm(f"blk.{layer}.ffn_norm")
        for name in ["q", "k", "v", "output"]:
            matrix(f"blk.{layer}.attn_{name}", model.width, model.width)
        for name in ["gate", "up"]:
            matrix(f"blk.{layer}.ffn_{name}{suffix}", *stack, model.inner, model.width)
        matrix(f"blk.{layer}.ffn_down{suffix}", *stack, model.width, model.inner)
        if model.experts:
            matrix(f"blk.{layer}.ffn_gate_inp", model.experts, model.width, dtype="f4")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        sys.exit(f"{command}: {result.stderr[-2000:]}")
    return result.stdout + result.stderr


class OpenParams(ctypes.Structure):
    _fields_ = [("no_alloc", ctypes.c_bool), ("context", ctypes.c_void_p)]


class TypeTraits(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p), ("block", ctypes.c_int64), ("interleave", ctypes.c_int64), ("size", ctypes.c_size_t),
        ("is_quantized", ctypes.c_bool), ("to_float", ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)),
    ]


class Checker:
    def __init__(self, bufcast: Path, llama: Path, folder: Path) -> None:
        self.bufcast, self.llama, self.folder = bufcast, llama, folder
        self.ggml = ctypes.CDLL(str(llama / "lib/libggml-base.so"))
        self.ggml.ggml_get_type_traits.restype = ctypes.POINTER(TypeTraits)
        self.ggml.gguf_init_from_file.restype = ctypes.c_void_p
        self.ggml.gguf_get_tensor_name.restype = ctypes.c_char_p
        self.ratios: dict[str, list[float]] = {target: [] for target in RUN_TARGETS}
        self.text = folder / "text"
        self.text.write_text("".join(random.Random(1).choices([chr(code) for code in range(33, 127)], k=600)))

    def types_of(self, path: Path) -> set[tuple[bytes, int]]:
        """Returns each tensor's type and the file's, as ggml reads them."""
        ggml = self.ggml
        file = ctypes.c_void_p(ggml.gguf_init_from_file(bytes(path), OpenParams(True, None)))
        assert file, path
        indexes = map(ctypes.c_int64, range(ggml.gguf_get_n_tensors(file)))
        types = {(ggml.gguf_get_tensor_name(file, i), ggml.gguf_get_tensor_type(file, i)) for i in indexes}
        types.add((b"file type", ggml.gguf_get_val_u32(file, ctypes.c_int64(ggml.gguf_find_key(file, b"general.file_type")))))
        ggml.gguf_free(file)
        return types

    def perplexity(self, model: Path, *flags: str | Path) -> str:
        return run(self.llama / "bin/llama-perplexity", "-m", model, "-c", "256", "-t", "1", "--kl-divergence-base", self.folder / "logits", *flags)

    def divergence(self, model: Path) -> float:
        """Returns the mean Kullback-Leibler divergence from the logits that were saved last."""
        # On a busy machine llama-perplexity can exit before the end of its log is printed.
        for _ in range(10):
            if found := re.search(r"Mean\s+KLD:\s+(\S+) ", self.perplexity(model, "--kl-divergence")):
                return float(found[1])
        sys.exit(f"llama-perplexity printed no divergence for {model}")

    def check_reading(self, theirs: Path) -> None:
        run(self.llama / "bin/llama-gguf-split", "--split-max-tensors", "20", theirs, self.folder / "split")
        splits = sorted(self.folder.glob("split-*.gguf"))
        for name in [theirs, splits[-1]]:
            run(self.bufcast, "convert", name, "-o", self.folder / "values.safetensors", "--to", "f32", "--force")
            values = load_file(self.folder / "values.safetensors")
            for t in gguf.GGUFReader(theirs).tensors:
                want = np.empty(t.n_elements, "f4")
                if t.tensor_type == gguf.GGMLQuantizationType.F32:
                    want[:] = t.data.ravel()
                else:
                    self.ggml.ggml_get_type_traits(int(t.tensor_type)).contents.to_float(t.data.ctypes.data, want.ctypes.data, want.size)
                assert values[t.name].tobytes() == want.tobytes(), t.name
        for split in splits:
            split.unlink()

    def check(self, model: Model) -> None:
        source, ours, theirs = (self.folder / f"{name}.gguf" for name in ["source", "ours", "theirs"])
        write_model(source, model)
        self.perplexity(source, "-f", self.text)
        for target, their_name in (TARGETS | ({"mxfp4": "mxfp4_moe"} if model.experts else {})).items():
            run(self.bufcast, "convert", source, "-o", ours, "--to", target, "--force")
            run(self.llama / "bin/llama-quantize", source, theirs, their_name, "1")
            differences = self.types_of(ours) ^ self.types_of(theirs)
            assert not differences, (model.name, target, differences)
            if target in RUN_TARGETS:
                our_distance, their_distance = self.divergence(ours), self.divergence(theirs)
                print(f"{model.name} {target}: KL divergence from F16 is {our_distance:.6f}, and {their_distance:.6f} for llama-quantize")
                self.ratios[target].append(our_distance / their_distance)
            if target == "q4_k_m":
                self.check_reading(theirs)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), Path(folder))
        for model in MODELS:
            checker.check(model)
    for target, ratios in checker.ratios.items():
        print(f"{target}: {geometric_mean(ratios):.2f} times llama-quantize's divergence, from {min(ratios):.2f} to {max(ratios):.2f}")
    assert all(geometric_mean(ratios) <= NOISE for ratios in checker.ratios.values())
    print("every tensor has llama-quantize's type, and its files read with ggml's values")


if __name__ == "__main__":
    main()
