"""Times safetensors with PyTorch on the job of BenchmarkLoadAndSave in tensor/checkpoint.

It loads 512 MiB of bf16 as float32 and saves that as bf16 again. Saving is timed with and without
the sync that bufcast always does. Usage: load_save.py FOLDER
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

WIDTH = 768
ROUNDS = 4


def sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


def time_round(source: Path, target: Path) -> tuple[float, float, float]:
    start = time.perf_counter()
    table = load_file(source)["table"].float()
    loaded = time.perf_counter()
    save_file({"table": table.bfloat16()}, target)
    saved = time.perf_counter()
    sync(target)
    synced = time.perf_counter()
    target.unlink()
    return loaded - start, saved - loaded, synced - loaded


def main() -> None:
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as folder:
        source, target = Path(folder, "in.safetensors"), Path(folder, "out.safetensors")
        rows = (512 << 20) // 2 // WIDTH
        save_file({"table": (torch.randn(1024, WIDTH) / 50).bfloat16().repeat(rows // 1024 + 1, 1)[:rows]}, source)
        sync(source)
        load, save, synced = map(min, zip(*(time_round(source, target) for _ in range(ROUNDS))))
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads: load {load:.3f} s, save {save:.3f} s, with sync {synced:.3f} s")


if __name__ == "__main__":
    main()
