"""Times safetensors with PyTorch on the job of load.go, and prints the seconds of each round as JSON.

It loads a table of bf16 as float32, saves that as bf16 again, and syncs it, as bufcast always does.
Usage: load_save.py IN OUT ROUNDS
"""

import json
import os
import sys
import time
from pathlib import Path

from safetensors.torch import load_file, save_file


def time_round(source: Path, target: Path) -> tuple[float, float]:
    start = time.perf_counter()
    table = load_file(source)["layers.0.weight"].float()
    loaded = time.perf_counter()
    save_file({"table": table.bfloat16()}, target)
    with target.open("rb") as file:
        os.fsync(file.fileno())
    saved = time.perf_counter()
    target.unlink()
    return loaded - start, saved - loaded


def main() -> None:
    source, target, rounds = sys.argv[1:]
    load, save = zip(*(time_round(Path(source), Path(target)) for _ in range(int(rounds))))
    print(json.dumps({"Load": load, "Save": save}))


if __name__ == "__main__":
    main()
