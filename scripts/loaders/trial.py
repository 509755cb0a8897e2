"""Quantizes one saved model in several ways, and judges each result."""

import json
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from transformers import PreTrainedModel

import loading
import tiny

RIGHT, REFUSED, MISREAD = "right", "refused", "misread"

FLOAT8_SCALES = ["tensor", "channel", "block"]
WEIGHTS_ONLY = ["nvfp4", "mxfp4", "mxfp8", "int8"]
LAYOUTS = FLOAT8_SCALES + WEIGHTS_ONLY
# The relative error that rounding may give a weight.
TOLERANCES = dict.fromkeys(LAYOUTS, 0.05) | {"nvfp4": 0.12, "mxfp4": 0.15}


class Refusal(Exception):
    """bufcast wrote nothing, and said why."""


@dataclass
class Trial:
    bufcast: Path
    folder: Path
    model_class: type[PreTrainedModel]
    layouts: list[str]
    # For each case, RIGHT, REFUSED or MISREAD, and the details.
    outcomes: dict[str, tuple[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.original = loading.load(self.model_class, self.folder)

    def convert(self, source: Path, name: str, *flags: str) -> tuple[Path, tiny.Settings]:
        """Returns the new folder and its plan."""
        target = self.folder.with_name(f"{self.folder.name}-{name}")
        result = subprocess.run([self.bufcast, "convert", source, "-o", target, "--force", "--json", *flags], capture_output=True, text=True)
        if result.returncode == 1:
            raise Refusal(result.stderr.strip().replace(str(source), ""))
        result.check_returncode()
        return target, json.loads(result.stdout)

    def fault(self, folder: Path, paths: list[bool], entrance: loading.Entrance, tolerance: float) -> str | None:
        stated = json.loads((folder / "config.json").read_text()).get("dtype")
        try:
            dequantized, _ = self.convert(folder, "dequantized", "--to", stated or str(self.original.model.dtype).removeprefix("torch."))
        except Refusal as refusal:
            return f"it cannot be dequantized: {refusal}"
        reference = loading.load(entrance, dequantized)
        if entrance is self.model_class and (changed := loading.changed_weight(self.original, reference, tolerance)):
            return changed
        for on_gpu in paths:
            if fault := loading.fault(reference, folder, on_gpu):
                return fault + " (on a GPU)" * on_gpu
        return None

    def quantize(
        self, case: str, scale: str, *flags: str, in_part: str = "", loaded_as: loading.Entrance | None = None, earlier: str = ""
    ) -> tiny.Settings:
        """Records one case, and returns its plan.

        The glob in_part stays quantized while the rest is dequantized again. The model is first brought into the layout earlier.
        """
        try:
            source = self.convert(self.folder, "earlier", *flags_of(earlier))[0] if earlier else self.folder
            folder, plan = self.convert(source, "quantized", *flags_of(scale), *flags)
            if in_part:
                folder, _ = self.convert(folder, "in-part", "--to", "bf16", "--keep", in_part)
        except Refusal as refusal:
            self.outcomes[case] = REFUSED, str(refusal)
            return {}
        paths = [True] if "fp8" in flags else [False, True] if scale == "block" else [False]
        fault = self.fault(folder, paths, loaded_as or self.model_class, TOLERANCES[scale] + TOLERANCES.get(earlier, 0))
        self.outcomes[case] = (MISREAD, fault) if fault else (RIGHT, f"{share(plan):.0%} quantized")
        return plan

    def try_briefly(self, name: str, keeping: bool = True) -> None:
        """Tries each layout but tensor, which loaders treat as they do channel."""
        for scale in [layout for layout in self.layouts if layout != "tensor"]:
            plan = self.quantize(f"{name}, {scale}", scale)
            if keeping and (quantized := quantized_names(plan)):
                self.quantize(f"{name}, {scale} keeping a layer", scale, "--keep", layer_glob(quantized[-1]))
            if plan.get("coverage", {}).get("need_fp8_loader"):
                self.quantize(f"{name}, block for an FP8 loader", "block", "--loader", "fp8")

    def try_everything(self, other_entrances: list[loading.Entrance]) -> None:
        for scale in self.layouts:
            plan = self.quantize(scale, scale)
            if not (quantized := quantized_names(plan)):
                continue
            layer = layer_glob(quantized[-1])
            self.quantize(f"{scale} keeping a layer", scale, "--keep", layer)
            if scale == "tensor":
                continue
            self.quantize(f"{scale} dequantized in part", scale, in_part=layer_glob(quantized[0]))
            earlier = "mxfp4" if scale in FLOAT8_SCALES else "block"
            self.quantize(f"{scale} from {earlier}", scale, earlier=earlier)
            one = next((name for name in quantized if ".experts." in name), quantized[-1])
            self.quantize(f"{scale} keeping a tensor", scale, "--keep", one)
            for other in other_entrances:
                self.quantize(f"{scale} loaded as {other.__name__}", scale, "--keep", layer, loaded_as=other)
            if plan.get("coverage", {}).get("need_fp8_loader"):
                self.quantize("block for an FP8 loader", scale, "--loader", "fp8")
                self.quantize("block for an FP8 loader, keeping a layer", scale, "--loader", "fp8", "--keep", layer)
                self.quantize("block for an FP8 loader, dequantized in part", scale, "--loader", "fp8", in_part=layer_glob(quantized[0]))


def flags_of(layout: str) -> list[str]:
    return ["--to", layout] if layout in WEIGHTS_ONLY else ["--to", "e4m3fn", "--scale", layout]


def quantized_names(plan: tiny.Settings) -> list[str]:
    return [step["input"]["name"] for step in plan.get("tensors", []) if step["action"] == "quantize"]


def share(plan: tiny.Settings) -> float:
    sizes: list[tuple[str, int]] = [(step["action"], step["input"]["bytes"]) for step in plan["tensors"]]
    return sum(size for action, size in sizes if action == "quantize") / sum(size for _, size in sizes)


def layer_glob(name: str) -> str:
    """Returns a glob for the numbered layer that holds a tensor."""
    return re.sub(r"(\.\d+\.).*", r"\1*", name)
