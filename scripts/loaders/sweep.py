"""Checks that transformers loads right every folder that bufcast quantizes.

Each type of model is built tiny, quantized in several ways, loaded, and compared
with the same folder dequantized. It fails if a folder is written and then misread.
"""

import argparse
import fnmatch
import json
import os
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from transformers import AutoModel, AutoModelForCausalLM, PreTrainedModel

import loading
import tiny
import workers
from published import PUBLISHED
from trial import FLOAT8_SCALES, LAYOUTS, MISREAD, REFUSED, RIGHT, Trial
from versions import installed_versions

Outcomes = dict[str, tuple[str, str]]

NOT_BUILT = "not built"
TABLE = Path(__file__).parents[2] / "tensor/internal/loader/table.txt"
# Refusing is safe, but not for these.
MUST_WORK = "llama qwen3 qwen3_moe qwen3_vl_moe mixtral deepseek_v3 glm4_moe gemma3 gemma3_text mistral3".split()


@dataclass
class Scope:
    """What is tried on each type."""

    bufcast: Path
    layouts: list[str]
    is_quick: bool


class NotBuilt(Exception):
    """There is no tiny model that runs, or transformers does not load it even unquantized."""


def _other_entrances(model_type: str, trial: Trial) -> list[loading.Entrance]:
    """Returns the Auto classes that build another class, and find all its weights in the folder."""
    found: list[loading.Entrance] = []
    for entrance, mapping in [(AutoModel, "MODEL_MAPPING_NAMES"), (AutoModelForCausalLM, "MODEL_FOR_CAUSAL_LM_MAPPING_NAMES")]:
        if tiny.class_names(mapping, model_type) in ([], [trial.model_class.__name__]):
            continue
        try:
            if not any(text.startswith("missing") for text in loading.load(entrance, trial.folder).complaints):
                found.append(entrance)
        except Exception:  # it does not take this folder
            continue
    return found


def _start(scope: Scope, model: PreTrainedModel, folder: Path, as_published: bool = True) -> Trial:
    try:
        model.save_pretrained(folder, save_original_format=as_published)
        trial = Trial(scope.bufcast, folder, type(model), scope.layouts)
    except Exception as error:
        raise NotBuilt(workers.one_line(error)) from error
    if missing := [text for text in trial.original.complaints if text.startswith("missing")]:
        raise NotBuilt(f"unquantized, it loads with {min(missing)}")
    return trial


def _try_type(scope: Scope, model_type: str, work: Path) -> Outcomes:
    try:
        settings, model = tiny.working_model(model_type)
    except Exception as error:
        raise NotBuilt(workers.one_line(error)) from error
    trial = _start(scope, model, work / "model")
    if scope.is_quick and model_type not in MUST_WORK:
        trial.try_briefly("default", keeping=False)
        return trial.outcomes
    if tiny.generates_text(model_type):
        trial.try_everything(_other_entrances(model_type, trial))
    else:
        trial.try_briefly("default")
    outcomes = trial.outcomes
    others = [("as loaded", model, False)] + [(f"variant {n}", variant, True) for n, (_, variant) in enumerate(tiny.variants(settings, model))]
    for name, other, as_published in others:
        try:
            trial = _start(scope, other, work / name, as_published)
        except NotBuilt:
            continue
        if (trial.folder / "model.safetensors").read_bytes() != (work / "model/model.safetensors").read_bytes():
            trial.try_briefly(name, keeping=not as_published)
            outcomes |= trial.outcomes
    return outcomes


def try_model(scope: Scope, name: str) -> Outcomes:
    with tempfile.TemporaryDirectory() as work:
        if name in PUBLISHED:
            folder = Path(work, "model")
            trial = Trial(scope.bufcast, folder, PUBLISHED[name].save(folder), scope.layouts)
            trial.try_briefly("published", keeping=not scope.is_quick)
            return trial.outcomes
        try:
            return _try_type(scope, name, Path(work))
        except NotBuilt as error:
            return {"": (NOT_BUILT, str(error))}


def verdict(outcomes: Outcomes) -> str:
    found = {outcome for outcome, _ in outcomes.values()}
    return next(outcome for outcome in [MISREAD, RIGHT, REFUSED, NOT_BUILT] if outcome in found)


def _describe(name: str, outcomes: Outcomes) -> str:
    worst = verdict(outcomes)
    details = [f"{case}: {detail}" for case, (outcome, detail) in outcomes.items() if outcome == worst]
    return f"{worst:9} {name}: " + ("".join(f"\n    {detail}" for detail in details) if worst == MISREAD else details[0].removeprefix(": "))


def _conclude(results: dict[str, Outcomes], layouts: list[str]) -> bool:
    groups = {
        "causal and image-text types": [name for name in results if name not in PUBLISHED and tiny.generates_text(name)],
        "other types": [name for name in results if name not in PUBLISHED and not tiny.generates_text(name)],
        "published forms": [name for name in results if name in PUBLISHED],
    }
    counts = {title: Counter(verdict(results[name]) for name in names) for title, names in groups.items()}
    counts["conversions"] = Counter(outcome for outcomes in results.values() for outcome, _ in outcomes.values() if outcome != NOT_BUILT)
    for title, count in counts.items():
        print(f"{title}: " + ", ".join(f"{count[outcome]} {outcome}" for outcome in [RIGHT, REFUSED, NOT_BUILT, MISREAD]))
    # transformers cannot load experts in NVFP4, nor any that are kept beside packed ones.
    cases = [layout for layout in layouts if layout != "nvfp4"] + [layout + " keeping a layer" for layout in layouts if layout in FLOAT8_SCALES]
    broken = [name for name in MUST_WORK if name in results and any(results[name].get(case, [""])[0] != RIGHT for case in cases)]
    if broken:
        print("must work, but do not:", *broken)
    return not broken and not counts["conversions"][MISREAD]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bufcast", type=Path)
    parser.add_argument("types", nargs="*", default=["*"], help="globs of the model types to try")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--resume", type=Path, help="a file of results: only the types that it lacks or that were misread are tried")
    parser.add_argument("--layout", action="append", choices=LAYOUTS, help="try only this layout; may be repeated")
    parser.add_argument("--quick", action="store_true", help="convert each type once for each layout, apart from those that must work")
    arguments = parser.parse_args()
    needed = TABLE.read_text().split("\nversions ")[1].partition("\n")[0]
    if needed != installed_versions():
        sys.exit(f"the table is for {needed}, not {installed_versions()}: install those, or run `make loader-table`")
    names = [name for name in [*PUBLISHED, *tiny.model_types()] if any(fnmatch.fnmatch(name, glob) for glob in arguments.types)]
    if not names:
        sys.exit("no model type matches")
    results: dict[str, Outcomes] = json.loads(arguments.resume.read_text()) if arguments.resume and arguments.resume.exists() else {}
    scope = Scope(arguments.bufcast.resolve(), arguments.layout or LAYOUTS, arguments.quick)
    start, job = time.monotonic(), partial(try_model, scope)
    os.environ["HF_DEACTIVATE_ASYNC_LOAD"] = "1"  # threads do not survive a fork
    tiny.quieten()
    job("llama+tied")  # imports what every process needs
    for name, result in workers.run_each(job, [name for name in names if name not in results or verdict(results[name]) == MISREAD], arguments.jobs):
        results[name] = {"the trial failed": (MISREAD, result.reason)} if isinstance(result, workers.Failure) else result
        print(_describe(name, results[name]), flush=True)
        if arguments.resume:
            arguments.resume.write_text(json.dumps(results))
    print(f"{installed_versions()}, torch {version('torch')}: {time.monotonic() - start:.0f} s")
    sys.exit(0 if _conclude({name: results[name] for name in names}, scope.layouts) else 1)


if __name__ == "__main__":
    main()
