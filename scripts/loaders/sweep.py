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
from functools import partial
from importlib.metadata import version
from pathlib import Path

from transformers import AutoModel, AutoModelForCausalLM, PreTrainedModel

import loading
import tiny
import workers
from published import PUBLISHED
from trial import MISREAD, REFUSED, RIGHT, Trial
from versions import installed_versions

Outcomes = dict[str, tuple[str, str]]

NOT_BUILT = "not built"
TABLE = Path(__file__).parents[2] / "tensor/internal/loader/table.txt"
# Refusing is safe, but not for these.
MUST_WORK = "llama qwen3 qwen3_moe qwen3_vl_moe mixtral deepseek_v3 glm4_moe gemma3 gemma3_text mistral3".split()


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


def _start(bufcast: Path, model: PreTrainedModel, folder: Path, as_published: bool = True) -> Trial:
    try:
        model.save_pretrained(folder, save_original_format=as_published)
        trial = Trial(bufcast, folder, type(model))
    except Exception as error:
        raise NotBuilt(workers.one_line(error)) from error
    if missing := [text for text in trial.original.complaints if text.startswith("missing")]:
        raise NotBuilt(f"unquantized, it loads with {min(missing)}")
    return trial


def _try_type(bufcast: Path, model_type: str, work: Path) -> Outcomes:
    try:
        settings, model = tiny.working_model(model_type)
    except Exception as error:
        raise NotBuilt(workers.one_line(error)) from error
    trial = _start(bufcast, model, work / "model")
    if tiny.generates_text(model_type):
        trial.try_everything(_other_entrances(model_type, trial))
    else:
        trial.try_briefly("default")
    outcomes = trial.outcomes
    others = [("as loaded", model, False)] + [(f"variant {n}", variant, True) for n, (_, variant) in enumerate(tiny.variants(settings, model))]
    for name, other, as_published in others:
        try:
            trial = _start(bufcast, other, work / name, as_published)
        except NotBuilt:
            continue
        if (trial.folder / "model.safetensors").read_bytes() != (work / "model/model.safetensors").read_bytes():
            trial.try_briefly(name, keeping=not as_published)
            outcomes |= trial.outcomes
    return outcomes


def try_model(bufcast: Path, name: str) -> Outcomes:
    with tempfile.TemporaryDirectory() as work:
        if name in PUBLISHED:
            folder = Path(work, "model")
            trial = Trial(bufcast, folder, PUBLISHED[name].save(folder))
            trial.try_briefly("published")
            return trial.outcomes
        try:
            return _try_type(bufcast, name, Path(work))
        except NotBuilt as error:
            return {"": (NOT_BUILT, str(error))}


def verdict(outcomes: Outcomes) -> str:
    found = {outcome for outcome, _ in outcomes.values()}
    return next(outcome for outcome in [MISREAD, RIGHT, REFUSED, NOT_BUILT] if outcome in found)


def _describe(name: str, outcomes: Outcomes) -> str:
    worst = verdict(outcomes)
    details = [f"{case}: {detail}" for case, (outcome, detail) in outcomes.items() if outcome == worst]
    return f"{worst:9} {name}: " + ("".join(f"\n    {detail}" for detail in details) if worst == MISREAD else details[0].removeprefix(": "))


def _conclude(results: dict[str, Outcomes]) -> bool:
    groups = {
        "causal and image-text types": [name for name in results if name not in PUBLISHED and tiny.generates_text(name)],
        "other types": [name for name in results if name not in PUBLISHED and not tiny.generates_text(name)],
        "published forms": [name for name in results if name in PUBLISHED],
    }
    counts = {title: Counter(verdict(results[name]) for name in names) for title, names in groups.items()}
    counts["conversions"] = Counter(outcome for outcomes in results.values() for outcome, _ in outcomes.values() if outcome != NOT_BUILT)
    for title, count in counts.items():
        print(f"{title}: " + ", ".join(f"{count[outcome]} {outcome}" for outcome in [RIGHT, REFUSED, NOT_BUILT, MISREAD]))
    cases = [scale + keep for scale in ["tensor", "channel", "block"] for keep in ["", " keeping a layer"]]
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
    arguments = parser.parse_args()
    needed = TABLE.read_text().split("\nversions ")[1].partition("\n")[0]
    if needed != installed_versions():
        sys.exit(f"the table is for {needed}, not {installed_versions()}: install those, or run `make loader-table`")
    names = [name for name in [*PUBLISHED, *tiny.model_types()] if any(fnmatch.fnmatch(name, glob) for glob in arguments.types)]
    if not names:
        sys.exit("no model type matches")
    results: dict[str, Outcomes] = json.loads(arguments.resume.read_text()) if arguments.resume and arguments.resume.exists() else {}
    start, job = time.monotonic(), partial(try_model, arguments.bufcast.resolve())
    os.environ["HF_DEACTIVATE_ASYNC_LOAD"] = "1"  # threads do not survive a fork
    tiny.quieten()
    job("llama+tied")  # imports what every process needs
    for name, result in workers.run_each(job, [name for name in names if name not in results or verdict(results[name]) == MISREAD], arguments.jobs):
        results[name] = {"the trial failed": (MISREAD, result.reason)} if isinstance(result, workers.Failure) else result
        print(_describe(name, results[name]), flush=True)
        if arguments.resume:
            arguments.resume.write_text(json.dumps(results))
    print(f"{installed_versions()}, torch {version('torch')}: {time.monotonic() - start:.0f} s")
    sys.exit(0 if _conclude({name: results[name] for name in names}) else 1)


if __name__ == "__main__":
    main()
