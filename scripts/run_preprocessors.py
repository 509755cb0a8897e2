"""Writes what transformers 5 and torchvision make of photos, as planar little-endian float32.

Usage: run_preprocessors.py PHOTO... < CONFIGS

CONFIGS is a JSON list of texts of preprocessor_config.json. For each text come all the photos on
Pillow's back end, and then all on torchvision's. Last come all by torchvision's ImageNet recipe.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from torchvision.models import ResNet50_Weights
from transformers import AutoImageProcessor
from transformers.image_utils import load_image


def write(tensor: ArrayLike) -> None:
    sys.stdout.buffer.write(np.asarray(tensor, dtype="<f4").tobytes())


def main() -> None:
    photos = [load_image(name) for name in sys.argv[1:]]
    for text in json.load(sys.stdin):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "preprocessor_config.json").write_text(text, encoding="utf-8")
            for backend in ("pil", "torchvision"):
                processor = AutoImageProcessor.from_pretrained(folder, backend=backend)
                if processor.backend != backend:
                    sys.exit(f"transformers took the back end {processor.backend} for {backend}")
                for photo in photos:
                    write(processor(photo, return_tensors="np").pixel_values)
    recipe = ResNet50_Weights.IMAGENET1K_V1.transforms()
    for photo in photos:
        write(recipe(photo).numpy())


if __name__ == "__main__":
    main()
