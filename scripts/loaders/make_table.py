"""Writes the table of what transformers does with each type of model.

tensor/internal/loader/table.go describes the format.
"""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import layers
import tiny
import workers
from derive import Facts, derive
from versions import installed_versions

UNCHECKED = dict.fromkeys([layers.BLOCK, layers.COMPRESSED], "the loader fails on a small one even unquantized")

# Faults that show only when a folder is loaded. The sweep found each.
FAULTS: dict[str, dict[str, str]] = {
    "deepseek_v4": UNCHECKED,
    "shieldgemma2": UNCHECKED,
    "rwkv": {layers.BLOCK: "the model rescales its weights in place"},
}


def _line(key: str, values: Iterable[str]) -> list[str]:
    return [f"\t{key} {' '.join(sorted(values))}"] if values else []


def _rows(facts: Facts) -> list[str]:
    """Rows that differ in one word share a line, with the words in braces."""
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, row in facts.rows.items():
        suffix = ".weight" if name.endswith(".weight") else ""
        parent, _, word = name.removesuffix(suffix).rpartition(".")
        module = "" if row.module == name.rpartition(".")[0] else " " + row.module
        groups[parent, row.kind, ",".join(sorted(row.layouts)) or "none", suffix + module].append(word)
    lines = []
    for (parent, kind, layouts, rest), words in sorted(groups.items()):
        choice = words[0] if len(words) == 1 else "{" + ",".join(sorted(words)) + "}"
        lines.append(f"\t{kind} {layouts} {parent}.{choice}{rest}")
    for stack, parts in sorted(facts.splits.items()):
        lines.append(f"\tsplit {stack} {' '.join(name for _, name in sorted(parts.items()))}")
    return lines


def _takes_any_text_model(facts: Facts, table: dict[str, Facts]) -> bool:
    """Tells whether the language model's layers are named as they are without the model around them."""
    text = table.get(facts.text_type)
    return facts.text_is_base and text is not None and not text.text_type and facts.rows.items() <= text.rows.items()


def render(table: dict[str, Facts]) -> str:
    bodies: dict[str, str] = {}  # the name of each list of layers
    models: dict[str, list[str]] = defaultdict(list)
    for model_type, facts in sorted(table.items(), key=lambda item: (len(item[0]), item[0])):
        lines = _line("text", [facts.text_type] if facts.text_type else [])
        if not _takes_any_text_model(facts, table):
            body = "\n".join(_rows(facts) + _line("list", facts.inner_listed) + _line("plain", facts.inner_plain))
            lines += _line("layers", [bodies.setdefault(body, model_type)])
        lines += _line("saved", [prefix + "*" for prefix in facts.saved_prefixes])
        lines += _line("loaded", [prefix + "*" for prefix in facts.loaded_prefixes])
        lines += _line("list", facts.outer_listed) + _line("plain", facts.outer_plain)
        lines += _line("renames", facts.renames) + _line("drops", facts.drops)
        lines += [f"\trefuse {layout} {reason}" for layout, reason in sorted((facts.refusals | FAULTS.get(model_type, {})).items())]
        models["\n".join(lines)].append(model_type)
    sections = sorted(f"model {' '.join(sorted(types))}\n{text}\n" for text, types in models.items())
    sections += sorted(f"layers {name}\n{body}\n" for body, name in bodies.items())
    return "\n".join([f"# Written by `make loader-table`. Do not edit.\nversions {installed_versions()}\n", *sections])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    tiny.quieten()
    derive("mixtral")  # imports what every process needs
    table = {}
    for model_type, facts in workers.run_each(derive, tiny.model_types(), arguments.jobs):
        if isinstance(facts, workers.Failure):
            print(f"{model_type} is left out: {facts.reason}", file=sys.stderr)
        else:
            table[model_type] = facts
    arguments.table.write_text(render(table))
    print(f"{len(table)} of {len(tiny.model_types())} types are in the table", file=sys.stderr)


if __name__ == "__main__":
    main()
