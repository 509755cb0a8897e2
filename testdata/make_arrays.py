"""Writes arrays.json: views of arrays, and a hash of what numpy copies out of each.

Element i of an array is i * 7919 % 1009 / 8, cast to its type. A view is sliced
on one axis, perhaps reversed on one, and then permuted.
"""
import hashlib
import json
import math
import random
from pathlib import Path

import numpy as np

TYPES = ["|u1", "<i2", ">i2", "<f2", "<f4", ">f4", "<i4", "<f8", ">i8"]
SHAPES = [
    [300, 200], [129, 517], [64, 96, 3], [3, 64, 96], [50, 70, 4], [2000, 6], [6, 2000], [4, 33, 8, 16],
    [40, 30, 3, 3], [17, 19, 23], [2, 3, 2, 3, 2, 3, 2, 3, 2, 3], [1000],
]


def case(chance: random.Random, shape: list[int]) -> dict[str, object]:
    source = chance.choice(TYPES)
    target = chance.choice([source, chance.choice(TYPES)])
    axis, reversed_axis = chance.randrange(len(shape)), chance.randrange(-len(shape), len(shape))
    start = chance.choice([0, chance.randrange(shape[axis])])
    end = chance.choice([shape[axis], chance.randint(start + 1, shape[axis])])
    axes = chance.sample(range(len(shape)), len(shape))

    view = (np.arange(math.prod(shape)) * 7919 % 1009 / 8).astype(source).reshape(shape)
    view = view[(slice(None),) * axis + (slice(start, end),)]
    if reversed_axis >= 0:
        view = np.flip(view, reversed_axis)
    copied = view.transpose(axes).astype(target).tobytes(order="C")
    return {
        "source": source, "target": target, "shape": shape, "axis": axis, "from": start, "to": end,
        "reversed": max(reversed_axis, -1), "axes": axes, "sha256": hashlib.sha256(copied).hexdigest()[:16],
    }


def main() -> None:
    chance = random.Random(1)
    lines = [json.dumps(case(chance, shape)) for shape in SHAPES for _ in range(8)]
    (Path(__file__).parent / "arrays.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
