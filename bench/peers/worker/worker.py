"""The Python peers. worker.go describes how this process is driven."""

import json
import mmap
import sys
import time
from functools import partial

import cv2
import ml_dtypes
import numpy as np
import PIL.Image
import torch

torch.set_num_threads(1)
cv2.setNumThreads(1)

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
TYPES = {
    "f32": (np.float32, torch.float32),
    "f16": (np.float16, torch.float16),
    "bf16": (ml_dtypes.bfloat16, torch.bfloat16),
    "e4m3fn": (ml_dtypes.float8_e4m3fn, torch.float8_e4m3fn),
    "e5m2": (ml_dtypes.float8_e5m2, torch.float8_e5m2),
    "i16": (np.int16, torch.int16),
    "i32": (np.int32, torch.int32),
}
VERSIONS = {"PyTorch": torch.__version__, "ml_dtypes": ml_dtypes.__version__, "numpy": np.__version__, "OpenCV": cv2.__version__,
            "Pillow": PIL.__version__}

# A peer takes the destination and source as bytes, with a picture's width and
# height, and returns the call to time. Scratch space is allocated before that.
PEERS = {name: {} for name in VERSIONS}


def add(library, row, bind, tolerance=0, shortcut="", lead=0):
    PEERS[library][row] = (bind, {"Row": row, "Tolerance": tolerance, "Shortcut": shortcut, "Lead": [0, lead]})


def tensor(array, name):
    return torch.from_numpy(array).view(TYPES[name][1])


def numpy_cast(source, target, dst, src, *_):
    return partial(np.copyto, dst.view(target), src.view(source), "unsafe")


def torch_cast(source, target, dst, src, *_):
    return partial(tensor(dst, target).copy_, tensor(src, source))


def through_floats(dst, src, step):
    """Returns the call that applies step to src as float32, in place in dst if it can."""
    floats = dst if dst.dtype == torch.float32 else torch.zeros(dst.shape)

    def run():
        step(floats.copy_(src))
        if floats is not dst:
            dst.copy_(floats)

    return run


def torch_scaled(target, dst, src, *_):
    """The scales are those of the row: one for each 128×128 block of 4,096 columns."""
    runs = np.arange(len(src) // 128)
    blocks = runs // (32 * 128) * 32 + runs % 32
    scales = torch.from_numpy((1 + blocks % 7).astype(np.float32) / np.float32(3000))[:, None]
    return through_floats(tensor(dst, target).view(-1, 128), tensor(src, "e4m3fn").view(-1, 128), lambda x: x.mul_(scales))


def torch_to_floats(target, dst, src, *_):
    return through_floats(tensor(dst, target), torch.from_numpy(src), lambda x: x.div_(255))


def torch_to_bytes(source, dst, src, *_):
    return through_floats(torch.from_numpy(dst), tensor(src, source), lambda x: x.clamp_(0, 1).mul_(255).round_())


def torch_planar(dst, src, w, h):
    mean, std = torch.from_numpy(MEAN)[:, None], torch.from_numpy(STD)[:, None]
    planes = torch.from_numpy(src).view(-1, 3).T
    return through_floats(tensor(dst, "f32").view(3, -1), planes, lambda x: x.div_(255).sub_(mean).div_(std))


def opencv_colours(code, dst, src, w, h):
    def picture(array):
        # A 4:2:0 frame is one channel, half as tall again.
        return array.reshape(-1, w) if len(array) < 2 * w * h else array.reshape(h, w, -1)

    return partial(cv2.cvtColor, picture(src), code, picture(dst))


def opencv_to_bytes(dst, src, w, h):
    return partial(cv2.convertScaleAbs, src.view(np.float32).reshape(h, -1), dst.reshape(h, -1), 255)


def opencv_blob(dst, src, size, to_size):
    settings = cv2.dnn.Image2BlobParams()
    settings.size, settings.ddepth = to_size, cv2.CV_32F
    settings.mean, settings.scalefactor = (255 * MEAN).tolist(), (1 / (255 * STD)).tolist()
    picture, blob = src.reshape(size[1], size[0], 3), dst.view(np.float32).reshape(1, 3, to_size[1], to_size[0])
    return partial(cv2.dnn.blobFromImageWithParams, picture, blob, settings)


def pixels(array, size):
    return array.reshape(size[1], size[0], -1)


def torch_resize(size, to_size, dst, src, *_):
    """PyTorch's vector path is the one for bytes with their channels last."""
    source, target = (torch.from_numpy(pixels(a, s)).permute(2, 0, 1).unsqueeze(0) for a, s in ((src, size), (dst, to_size)))
    source = source.as_strided(source.shape, (source.numel(), *source.stride()[1:]))
    target = target.as_strided(target.shape, (target.numel(), *target.stride()[1:]))
    return partial(torch.ops.aten._upsample_bicubic2d_aa.out, source, to_size[::-1], False, out=target)


def pillow_resize(size, to_size, resample, dst, src, *_):
    """Pillow has its own layout, and allocates each result. Only the first, which is checked and not timed, is copied out."""
    picture, unchecked = PIL.Image.fromarray(pixels(src, size)), [pixels(dst, to_size)]

    def run():
        result = picture.resize(to_size, resample)
        if unchecked:
            unchecked.pop()[:] = result

    return run


for size in 2, 4, 8:
    add("numpy", f"swap{8 * size}", partial(numpy_cast, f"<u{size}", f">u{size}"))
    add("numpy", f"swap{8 * size},in place", lambda dst, *_, size=size: partial(dst.view(f"u{size}").byteswap, True))
for source, (source_type, _) in TYPES.items():
    for target, (target_type, _) in TYPES.items():
        library = "numpy" if {source, target} <= {"f32", "f16", "i16", "i32"} else "ml_dtypes"
        add(library, f"{source}>{target}", partial(numpy_cast, source_type, target_type))
        add("PyTorch", f"{source}>{target}", partial(torch_cast, source, target))
for target in "f32", "f16", "bf16":
    add("PyTorch", f"e4m3fn>{target},scaled", partial(torch_scaled, target))
for bits in 32, 16:
    add("PyTorch", f"rgba>rgba_float{bits}", partial(torch_to_floats, f"f{bits}"))
    add("PyTorch", f"rgba_float{bits}>rgba", partial(torch_to_bytes, f"f{bits}"))
add("numpy", "f16be>f32", partial(numpy_cast, ">f2", "<f4"))
add("numpy", "rgba>rgba_float32", lambda dst, src, *_: partial(np.divide, src, np.float32(255), dst.view(np.float32)))
add("PyTorch", "rgb>planar_f32", torch_planar)

for row, code in {
    "bgra>rgba": cv2.COLOR_BGRA2RGBA,
    "rgb>rgba": cv2.COLOR_RGB2RGBA,
    "rgba>rgb": cv2.COLOR_RGBA2RGB,
    "gray>rgba": cv2.COLOR_GRAY2RGBA,
    "rgba>rgba,premultiply": cv2.COLOR_RGBA2mRGBA,
}.items():
    add("OpenCV", row, partial(opencv_colours, code))
for row, code, tolerance, shortcut in [
    ("bgra>gray", cv2.COLOR_BGRA2GRAY, 1, "has 15-bit weights"),
    ("b5g6r5_unorm>rgba", cv2.COLOR_BGR5652RGBA, 7, "pads with zeros"),
    ("rgba>b5g6r5_unorm", cv2.COLOR_RGBA2BGR565, 1, "truncates"),
    ("nv12>rgba", cv2.COLOR_YUV2RGBA_NV12, 1, ""),
    ("i420>rgba", cv2.COLOR_YUV2RGBA_I420, 1, ""),
    ("yuyv>rgba", cv2.COLOR_YUV2RGBA_YUY2, 1, ""),
    ("rgba>yuyv", cv2.COLOR_RGBA2YUV_YUY2, 1, ""),
]:
    add("OpenCV", row, partial(opencv_colours, code), tolerance, shortcut)
add("OpenCV", "rgba_float32>rgba", opencv_to_bytes, 0, "mirrors negative values")
add("OpenCV", "rgb>planar_f32", lambda dst, src, w, h: opencv_blob(dst, src, (w, h), (w, h)), 1e-6, "multiplies by a reciprocal")
FULL_HD, UPRIGHT = (1920, 1080), (1080, 1920)
# One code is 1/255/0.224 here.
add("OpenCV", "rgb>planar_f32,1920x1080>640x640,stretch", lambda dst, src, *_: opencv_blob(dst, src, FULL_HD, (640, 640)), 0.018, "resizes in 8 bits", 1)

add("PyTorch", "rgb>rgb,1920x1080>640x360,bicubic", partial(torch_resize, FULL_HD, (640, 360)), 1, lead=1.3)
add("PyTorch", "rgb>rgb,1280x720>1920x1080,bicubic", partial(torch_resize, (1280, 720), FULL_HD), 1)
for row, size, to_size, resample in [
    ("rgb>rgb,1920x1080>640x360,bicubic", FULL_HD, (640, 360), PIL.Image.BICUBIC),
    ("rgb>rgb,1280x720>1920x1080,bicubic", (1280, 720), FULL_HD, PIL.Image.BICUBIC),
    ("rgba>rgba,1920x1080>1280x720,lanczos", FULL_HD, (1280, 720), PIL.Image.LANCZOS),
]:
    add("Pillow", row, partial(pillow_resize, size, to_size, resample), 1)
for name in "bgra", "rgb":
    add("OpenCV", f"{name}>{name},1920x1080,rotate90",
        lambda dst, src, *_: partial(cv2.rotate, pixels(src, FULL_HD), cv2.ROTATE_90_CLOCKWISE, pixels(dst, UPRIGHT)))
add("OpenCV", "bgra>bgra,1920x1080,mirror", lambda dst, src, *_: partial(cv2.flip, pixels(src, FULL_HD), 1, pixels(dst, FULL_HD)))


def serve():
    memory = mmap.mmap(3, 0, mmap.MAP_SHARED | mmap.MAP_POPULATE)
    destination, source = np.frombuffer(memory, np.uint8).reshape(2, -1)
    libraries = [{"Name": name, "Version": VERSIONS[name], "Peers": [p for _, p in peers.values()]} for name, peers in PEERS.items()]
    print(json.dumps(libraries), flush=True)
    calls = {}
    for line in sys.stdin:
        r = json.loads(line)
        if "Row" in r:
            dst = destination[: r["DstSize"]]
            bind, _ = PEERS[r["Library"]][r["Row"]]
            calls[r["Library"]] = bind(dst, dst if r["InPlace"] else source[: r["SrcSize"]], r["Width"], r["Height"])
        call, runs = calls[r["Library"]], range(r["Runs"])
        start = time.perf_counter()
        for _ in runs:
            call()
        print(time.perf_counter() - start, flush=True)


serve()
