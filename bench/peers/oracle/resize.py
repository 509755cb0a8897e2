"""Fits the RGB picture on standard input, and writes its codes as planar float32.

Usage: resize.py METHOD WIDTH HEIGHT TO_WIDTH TO_HEIGHT [METHOD ...]
The method "time" writes the least seconds that blobFromImage takes instead.
"""

import sys
import timeit

import cv2
import numpy as np
import torch
from PIL import Image
from torchvision.transforms import functional as F

cv2.setNumThreads(1)


def planar(picture):
    return np.asarray(picture).transpose(2, 0, 1)


def floats(picture):
    return torch.from_numpy(planar(picture).astype(np.float32))


def opencv_letterbox(picture, w, h):
    """The steps that YOLO's detectors take."""
    scale = min(w / picture.shape[1], h / picture.shape[0])
    x, y = round(picture.shape[1] * scale), round(picture.shape[0] * scale)
    left, top = (w - x) // 2, (h - y) // 2
    resized = cv2.resize(picture, (x, y), interpolation=cv2.INTER_LINEAR)
    return planar(cv2.copyMakeBorder(resized, top, h - y - top, left, w - x - left, cv2.BORDER_CONSTANT, value=(114,) * 3))


def time_blob(picture, w, h):
    def call():
        cv2.dnn.blobFromImage(picture, 1 / 255, (w, h), (124, 116, 104), swapRB=True)

    return min(timeit.repeat(call, number=1, repeat=300))


METHODS = {
    "opencv": lambda p, w, h: cv2.dnn.blobFromImage(p, size=(w, h)),
    "opencv-floats": lambda p, w, h: planar(cv2.resize(p.astype(np.float32), (w, h), interpolation=cv2.INTER_LINEAR)),
    "opencv-letterbox": opencv_letterbox,
    "torchvision": lambda p, w, h: F.resize(floats(p), [h, w], antialias=False),
    "torchvision-antialias": lambda p, w, h: F.resize(floats(p), [h, w], antialias=True),
    "torchvision-crop": lambda p, w, h: F.center_crop(F.resize(floats(p), [w], antialias=True), [h, w]),
    "pillow": lambda p, w, h: planar(F.resize(Image.fromarray(p), [h, w])),
    "time": time_blob,
}

source = sys.stdin.buffer.read()
for at in range(1, len(sys.argv), 5):
    width, height, to_width, to_height = map(int, sys.argv[at + 1 : at + 5])
    rgb = np.frombuffer(source, np.uint8, width * height * 3).reshape(height, width, 3)
    sys.stdout.buffer.write(np.asarray(METHODS[sys.argv[at]](rgb, to_width, to_height), dtype="<f4").tobytes())
