"""Derives what the loader table says of one model type."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from transformers import AutoConfig, PreTrainedModel
from transformers.quantizers.quantizers_utils import should_convert_module

import layers
import packing
import tiny
from naming import Naming
from tiny import pattern

GARBLED = "the loader garbles the config's list of layers"


@dataclass(frozen=True)
class Row:
    """A saved tensor that becomes a quantized layer, or a part of one."""

    kind: str
    layouts: frozenset[str]
    module: str


@dataclass
class Facts:
    """Names are patterns. Those of rows and of the inner sets start at the root, the module that holds the layers."""

    rows: dict[str, Row] = field(default_factory=dict)
    # For a stack of experts, the matrices of one expert that the loader joins into it, by position.
    splits: dict[str, dict[int, str]] = field(default_factory=dict)
    saved_prefixes: set[str] = field(default_factory=set)
    loaded_prefixes: set[str] = field(default_factory=set)
    # Modules that every config must list.
    inner_listed: set[str] = field(default_factory=set)
    outer_listed: set[str] = field(default_factory=set)
    # Saved matrices that are neither rows nor in those modules.
    inner_plain: set[str] = field(default_factory=set)
    outer_plain: set[str] = field(default_factory=set)
    renames: set[str] = field(default_factory=set)
    drops: set[str] = field(default_factory=set)
    refusals: dict[str, str] = field(default_factory=dict)
    # The default type of a language model that the config may choose, and whether the root is that type's base model.
    text_type: str = ""
    text_is_base: bool = False


def _dotted(name: str) -> str:
    return name + "." if name else ""


def _submodels(model: PreTrainedModel) -> dict[str, PreTrainedModel]:
    return {_dotted(name): module for name, module in model.named_modules() if isinstance(module, PreTrainedModel)}


def _root(model: PreTrainedModel) -> str:
    """Returns the prefix of the base model, or of the language model's if the model has several parts."""
    submodels = _submodels(model)
    text = getattr(model.config, "text_config", None)
    owner = next((module for module in submodels.values() if type(module.config) is type(text)), model)
    base = owner.base_model
    if base is owner:  # some classes do not name theirs
        bases = tiny.class_names("MODEL_MAPPING_NAMES", owner.config.model_type)
        base = next((module for module in _submodels(owner).values() if type(module).__name__ in bases), owner)
    return next((prefix for prefix, module in submodels.items() if module is base), "")


def _modules_that_run(model: PreTrainedModel) -> set[str]:
    """Only these are quantized, since the sweep can vouch for no others."""
    ran: set[str] = set()
    hooks = [module.register_forward_pre_hook(lambda *_, name=name: ran.add(pattern(name))) for name, module in model.named_modules()]
    tiny.outputs(model)
    for hook in hooks:
        hook.remove()
    return ran


def _numbers(name: str) -> list[str]:
    return [part for part in name.split(".") if part.isdigit()]


def _longest_prefix(name: str, prefixes: Iterable[str]) -> str:
    return max((prefix for prefix in prefixes if name.startswith(prefix)), key=len, default="")


def _read_rows(facts: Facts, model: PreTrainedModel, unfit: set[str]) -> None:
    """Adds a model's rows, and to unfit the modules that no row can describe."""
    naming, root, ran = Naming(model), _root(model), _modules_that_run(model)
    prefixes = naming.saved_prefixes(root)
    tied = {pattern(name) for pair in model.all_tied_weights_keys.items() for name in pair}
    matrices = {name: tensor for form in naming.saved_forms(naming.state) for name, tensor in form.items() if tensor.ndim in (2, 3)}
    for saved, tensor in sorted(matrices.items()):
        parameter, converter = naming.load(saved)
        if parameter not in naming.state or not tensor.is_floating_point():
            continue
        prefix = _longest_prefix(saved, prefixes)
        name, module = saved.removeprefix(prefix), parameter.removeprefix(root).rpartition(".")[0]
        if not parameter.startswith(root):
            facts.outer_plain.add(pattern(saved))
            continue
        found = layers.classify(naming, saved, tensor.ndim)
        numbers = _numbers(module)
        if not found or not numbers or _numbers(name)[:len(numbers)] != numbers or pattern(root + module) not in ran or pattern(parameter) in tied:
            facts.inner_plain.add(pattern(name))
            if not parameter.endswith("bias"):
                unfit.add(pattern(module))
            if converter:  # the parameter is only the first that it fills
                first, *others = converter.target_patterns
                unfit |= {pattern(parameter.removeprefix(root).replace(first, other).rpartition(".")[0]) for other in others}
            continue
        row = Row(*found, pattern(module))
        earlier = facts.rows.setdefault(pattern(name), row)
        if (earlier.kind, earlier.module) != (row.kind, row.module):
            unfit |= {earlier.module, row.module}
        facts.rows[pattern(name)] = replace(row, layouts=row.layouts & earlier.layouts)
        facts.saved_prefixes.add(prefix)
        if row.kind == "expert" and (position := naming.position_in_stack(saved)) is not None:
            facts.splits.setdefault(pattern(parameter.removeprefix(root)), {})[position] = pattern(name)
        if naming.listed(root + module) != root + module:
            facts.refusals[layers.BLOCK] = GARBLED


def _read_class(facts: Facts, model: PreTrainedModel, root_class: type, is_main: bool) -> None:
    """Adds how a class names the rows, and the other layers that it would quantize."""
    naming, modules = Naming(model), {row.module for row in facts.rows.values()}
    replaced = {pattern(name) for name, module in model.named_modules() if layers.is_replaced(name, module)}
    submodels = _submodels(model)
    # Another part of the model may have layers of the same names.
    root = max(submodels, key=lambda prefix: (submodels[prefix].__class__ is root_class, sum(prefix + module in replaced for module in modules)))
    if is_main:
        root = _root(model)
    if not any(root + module in replaced for module in modules):
        facts.outer_listed |= replaced
        return
    facts.loaded_prefixes.add(root)
    samples = {name.replace("#", number): root + row.module.replace("#", number) for name, row in facts.rows.items() for number in "01"}
    for prefix in naming.saved_prefixes(root):
        if any(naming.load(prefix + name)[0].startswith(module + ".") for name, module in samples.items()):
            facts.saved_prefixes.add(prefix)
    facts.inner_listed |= {name.removeprefix(root) for name in replaced if name.startswith(root)} - modules
    facts.outer_listed |= {name for name in replaced if not name.startswith(root)}
    facts.outer_plain |= {pattern(name) for name, tensor in naming.state.items() if tensor.ndim in (2, 3) and not name.startswith(root)}
    facts.renames |= naming.triggers(root, facts.saved_prefixes)
    facts.drops |= set(model._keys_to_ignore_on_load_unexpected or [])
    facts.refusals |= layers.refusals(naming)


def _collapse(names: set[str], spared: set[str]) -> set[str]:
    """Replaces each name with the largest tree, written tree.*, that holds nothing of the spared names."""
    ancestors = {name[:dot.start()] for name in spared for dot in re.finditer(r"\.|$", name)}
    collapsed = set()
    for name in names - spared:
        tree = next((name[:dot.start()] for dot in re.finditer(r"\.", name) if name[:dot.start()] not in ancestors), None)
        collapsed.add(tree + ".*" if tree and not name.removeprefix(tree + ".").isdigit() and name != tree + ".weight" else name)
    return collapsed


def _unlisted(matrices: set[str], listed: set[str]) -> set[str]:
    trees = tuple(name.removesuffix("*") for name in listed if name.endswith("*"))
    return {name for name in matrices if name.removesuffix(".weight") not in listed and not name.startswith(trees)}


def _tidy(facts: Facts) -> None:
    modules = {row.module for row in facts.rows.values()}
    saved_rows = {prefix + name for prefix in facts.saved_prefixes for name in facts.rows}
    if clash := facts.outer_plain & saved_rows:
        raise ValueError(f"{min(clash)} has two meanings")
    # The pieces of a stack get its prefix, so they must name their layer as it does.
    facts.splits = {
        stack: parts for stack, parts in facts.splits.items()
        if {stack, *parts.values()} <= set(facts.rows) and all(name.partition("#")[0] == stack.partition("#")[0] for name in parts.values())
    }
    facts.inner_listed = _collapse(facts.inner_listed, modules)
    facts.outer_listed = _collapse(facts.outer_listed, {prefix + module for prefix in facts.loaded_prefixes for module in modules})
    facts.outer_plain = _collapse(_unlisted(facts.outer_plain, facts.outer_listed), saved_rows)
    facts.inner_plain = _unlisted(facts.inner_plain, facts.inner_listed) - set(facts.rows)
    if not facts.renames:
        facts.drops.clear()


def _list_is_garbled(facts: Facts, model: PreTrainedModel) -> bool:
    """Tells whether renaming the list leaves a layer outside the root unlisted."""
    naming = Naming(model)
    entries = [name.removesuffix(".*") for name in facts.outer_listed]
    renamed = [naming.listed(entry) for entry in entries]
    replaced = [name for name, module in model.named_modules() if layers.is_replaced(name, module)]
    return any(should_convert_module(name, renamed) and not should_convert_module(name, entries) for name in replaced)


def derive(model_type: str) -> Facts:
    settings, main = tiny.working_model(model_type)
    models = [main] + [variant for _, variant in tiny.variants(settings, main)]
    facts = Facts()
    unfit: set[str] = set()
    for model in models:
        _read_rows(facts, model, unfit)
    facts.inner_plain |= {name for name, row in facts.rows.items() if row.module in unfit}
    facts.rows = {name: row for name, row in facts.rows.items() if row.module not in unfit}
    if not any(row.layouts for row in facts.rows.values()):
        raise ValueError("it has no layer that a loader quantizes")
    root = _submodels(main)[_root(main)]
    for model in models:
        _read_class(facts, model, type(root), is_main=True)
    for other in tiny.classes(model_type)[1:]:
        try:
            model = tiny.build(other, settings, "meta")
        except Exception:  # so it cannot load such a folder either
            continue
        _read_class(facts, model, type(root), is_main=False)
        models.append(model)
    if main.config.sub_configs.get("text_config") is AutoConfig and main.config.text_config is not None:
        facts.text_type = main.config.text_config.model_type
        facts.text_is_base = root is not main and type(root) in tiny.classes(facts.text_type) and root.base_model is root
    _tidy(facts)
    if any(_list_is_garbled(facts, model) for model in models):
        facts.refusals[layers.BLOCK] = GARBLED
    quantized = {prefix + row.module for prefix in facts.loaded_prefixes for row in facts.rows.values()}
    if any(packing.needs_weights(model, quantized) for model in models):
        facts.refusals[packing.PACKED] = packing.NEEDS_WEIGHTS
    return facts
