"""Asks transformers under which names it saves and loads a model's tensors."""

import re

import torch
from transformers import PreTrainedModel
from transformers.conversion_mapping import get_model_conversion_mapping
from transformers.core_model_loading import WeightConverter, WeightRenaming, rename_source_key, revert_weight_conversion

PROBE = "probe.weight"


class Naming:
    """The renaming rules of one model."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.model = model
        self.state = {name: tensor.to("meta") for name, tensor in model.state_dict().items()}
        self.rules = get_model_conversion_mapping(model, add_legacy=False)
        self.renamings = [rule for rule in self.rules if isinstance(rule, WeightRenaming)]
        self.converters = [rule for rule in self.rules if isinstance(rule, WeightConverter)]

    def load(self, saved: str, suffix: str = "") -> tuple[str, WeightConverter | None]:
        """Returns the parameter that a saved tensor fills, and what converts it on the way.

        With a suffix, it does so for the tensor's scale.
        """
        state = {name + suffix: tensor for name, tensor in self.state.items()} if suffix else self.state
        loaded, source = rename_source_key(saved + suffix, self.renamings, self.converters, self.model.base_model_prefix, state)
        if loaded not in state and saved + suffix in state:
            return saved + suffix, None
        return loaded, next((rule for rule in self.converters if source in rule.source_patterns), None)

    def position_in_stack(self, saved: str) -> int | None:
        """Returns where one expert's matrix lies among those that the loader joins row after row, or None if it joins them otherwise."""
        _, source = rename_source_key(saved, self.renamings, self.converters)
        converter = next(rule for rule in self.converters if source in rule.source_patterns)
        axes = [getattr(operation, "dim", None) for operation in converter.operations]
        return converter.source_patterns.index(source) if source and axes in ([0], [0, 1]) else None

    def saved_forms(self, state: dict[str, torch.Tensor]) -> list[dict[str, torch.Tensor]]:
        """Returns tensors as they are loaded, as they are saved today, and as they were first published."""
        forms = [state]
        for rules in [None, self.rules]:
            self.model._weight_conversions = rules  # type: ignore[assignment]
            forms.append(revert_weight_conversion(self.model, dict(state)))
        del self.model._weight_conversions
        return forms

    def saved_prefixes(self, prefix: str) -> set[str]:
        """Returns what the names of a module's tensors may start with in a file."""
        return {name.removesuffix(PROBE) for form in self.saved_forms({prefix + PROBE: torch.empty(1)}) for name in form if name.endswith(PROBE)}

    def listed(self, entry: str) -> str:
        """Returns what the block FP8 loader makes of an entry in the config's list of exceptions."""
        for rule in self.rules:
            entry, _ = rule.rename_source_key(entry)
        return entry

    def triggers(self, root: str, saved_prefixes: set[str]) -> set[str]:
        """Returns regular expressions, in Go's syntax, that find at least every name that a rule changes.

        Left out are the rules that only move the root, and those confined to other parts of the model.
        """
        found = set()
        inner = root.removeprefix(self.model.base_model_prefix + ".")
        for rule in self.rules:
            scope = rule.scope_prefix + "." if rule.scope_prefix else ""
            if not inner.startswith(scope) and not scope.startswith(inner):
                continue
            if any(rule.rename_source_key(start + prefix + PROBE)[1] for prefix in saved_prefixes for start in ["", "model."]):
                continue
            for source in rule.source_patterns:
                source = re.sub(r"\(\?<?[!=](?:[^()]|\([^()]*\))*\)", "", source.replace("*.", r".*\."))  # Go has no lookaround
                found.add(source if rule.scope_prefix is None else re.sub(r"^\^", r"(^|\\.)", source))
        return found
