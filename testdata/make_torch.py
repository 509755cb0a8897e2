"""Writes pytorch/ beside this script: PyTorch files, and their tensors as safetensors writes them."""

import argparse
import collections
import os
import zipfile
from pathlib import Path
from typing import Iterator

import numpy as np
import torch
from safetensors.torch import save_file

OUT = Path(__file__).parent / "pytorch"


class Command:
    """Stands for a pickle that would run a command."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return os.system, ("exit 1",)


class Scaled(torch.Tensor):
    """Stands for a subclass that gives its elements another meaning."""


def flatten(value: object, name: str = "") -> Iterator[tuple[str, torch.Tensor]]:
    if isinstance(value, torch.Tensor):
        yield name, value.detach().resolve_conj().resolve_neg().clone(memory_format=torch.contiguous_format)
    elif isinstance(value, (dict, list, tuple)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flatten(item, f"{name}.{key}".lstrip("."))


def training_state() -> dict[str, object]:
    """Returns what both forms can hold."""
    base, waves = torch.randn(4, 6), torch.randn(2, 3, dtype=torch.complex64)
    marked = torch.randn(2)
    setattr(marked, "note", "an attribute")
    types = ["float64", "float16", "bfloat16", "int64", "int32", "int16", "int8", "uint8", "bool"]
    return {
        "model": torch.nn.Linear(3, 2).state_dict(keep_vars=True),
        "views": {
            "base": base, "tied": base, "rows": base[1:3], "transposed": base.T, "stepped": base[1::2, ::3], "column": base[:, 2],
            "scalar": base[3, 5], "empty": base[4:], "expanded": base[0].expand(3, 6), "windows": base[2].unfold(0, 3, 1),
            "channels_last": torch.randn(2, 3, 2, 2).to(memory_format=torch.channels_last),
        },
        "signs": {
            "plain": waves, "conjugate": waves.conj(), "both": torch._neg_view(waves.conj()).T, "negative": torch.randn(3, dtype=torch.complex64).conj().imag,
        },
        "types": {name: (torch.rand(5) * 100).to(getattr(torch, name)) for name in types},
        "optimizer": {"state": collections.defaultdict(dict, {0: {"step": torch.tensor(7.0)}}), "groups": [{"lr": 0.1}]},
        "list": [torch.randn(1), (marked, None)],
        "epoch": 3, "name": "tiny", "args": argparse.Namespace(lr=0.1), "best": np.float64(0.5), "history": np.arange(3), "hook": Command(),
    }


def newer_types() -> dict[str, torch.Tensor]:
    names = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu", "float4_e2m1fn_x2", "uint16", "uint32", "uint64"]
    return {name: torch.randint(0, 120, (3, 8), dtype=torch.uint8).view(getattr(torch, name))[1:] for name in names}


def write_readable() -> None:
    state = training_state()
    torch.save(state, OUT / "state.pt")
    torch.save(state, OUT / "state.legacy.pt", _use_new_zipfile_serialization=False)
    torch.serialization.set_crc32_options(False)
    torch.save(state, OUT / "state.protocol5.pt", pickle_protocol=5)
    torch.serialization.set_crc32_options(True)
    save_file(dict(flatten(state)), OUT / "state.safetensors", {"format": "pt"})

    types = newer_types()
    torch.save(types, OUT / "types.pt")
    save_file(types, OUT / "types.safetensors", {"format": "pt"})

    torch.save(torch.arange(6.0).reshape(2, 3).T, OUT / "bare.pt")
    # What a big-endian machine writes, compressed as by a zip tool.
    with zipfile.ZipFile(OUT / "bare.pt") as little, zipfile.ZipFile(OUT / "bare.big.pt", "w") as big:
        changed = {"bare/byteorder": b"big", "bare/data/0": np.arange(6, dtype=">f4").tobytes()}
        for name in little.namelist():
            big.writestr(zipfile.ZipInfo(name), changed.get(name, little.read(name)), zipfile.ZIP_DEFLATED)
    assert torch.equal(torch.load(OUT / "bare.big.pt"), torch.load(OUT / "bare.pt"))


def write_refused() -> None:
    ones = torch.ones(2, 2)
    torch.save({
        "good": ones, "sparse": ones.to_sparse(), "quantized": torch.quantize_per_tensor(ones, 0.5, 0, torch.qint8), "meta": ones.to("meta"),
        "subclass": ones.as_subclass(Scaled), "object": argparse.Namespace(weight=ones), "half_complex": ones.to(torch.complex32),
    }, OUT / "mixed.pt")
    torch.save(torch.nn.Linear(1, 1), OUT / "module.pt")
    torch.save({"args": argparse.Namespace(lr=0.1), "hook": Command()}, OUT / "no_tensor.pt")


if __name__ == "__main__":
    torch.manual_seed(0)
    OUT.mkdir(exist_ok=True)
    write_readable()
    write_refused()
