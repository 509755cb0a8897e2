"""Resizes pictures with Pillow.

Usage: pillow_resize.py MODE FILTER WIDTH HEIGHT TO_WIDTH TO_HEIGHT [MODE ...]
Standard input holds the pixels of each picture in turn, and standard output gets the results.
"""

import sys

from PIL import Image

for at in range(1, len(sys.argv), 6):
    mode, name = sys.argv[at : at + 2]
    width, height, to_width, to_height = map(int, sys.argv[at + 2 : at + 6])
    picture = Image.frombytes(mode, (width, height), sys.stdin.buffer.read(width * height * len(mode)))
    sys.stdout.buffer.write(picture.resize((to_width, to_height), Image.Resampling[name.upper()]).tobytes())
