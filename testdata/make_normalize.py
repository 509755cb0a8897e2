"""Writes what torchvision's ToTensor and Normalize make of every 8-bit code.

normalize.f32 holds little-endian float32. Each case is three means, three
deviations, and then 256 results for each of the three channels.
"""

from pathlib import Path

import numpy as np
from torchvision import transforms

CASES = [
    ([0, 0, 0], [1, 1, 1]),
    ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),  # ImageNet
    ([0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]),  # CLIP
    ([0.5, 0.5, 0.5], [0.5, 0.5, 0.5]),
    ([0.1307, -3.3, 1e-3], [0.3081, 7.7, 1e-3]),
]

codes = np.arange(256, dtype=np.uint8).reshape(1, 256, 1).repeat(3, axis=2)
with open(Path(__file__).with_name("normalize.f32"), "wb") as out:
    for mean, std in CASES:
        tensor = transforms.Normalize(mean, std)(transforms.ToTensor()(codes))
        out.write(np.concatenate([mean, std, tensor.numpy().ravel()]).astype("<f4").tobytes())
