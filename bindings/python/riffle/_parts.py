"""What the results of disjoint records, such as shards, share in order to add up."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from . import _arguments as arguments
from ._errors import InvalidArgumentError
from ._results import decode

_Self = TypeVar("_Self", bound="Part")


class Part:
    """A result that `+` and `sum` can combine with others of its kind."""

    stats: dict[str, Any]
    _definitions: dict[str, str]

    def __radd__(self: _Self, other: int) -> _Self:
        """Lets `sum` start from 0."""
        if not isinstance(other, int) or other != 0:
            return NotImplemented
        return self

    def _refuse_unlike(self, other: "Part", *members: str) -> None:
        for name in members:
            ours, theirs = getattr(self, name), getattr(other, name)
            if not np.array_equal(ours, theirs):
                raise InvalidArgumentError(f"the parts differ in {name}: {ours} and {theirs}")
        for name, ours in self._definitions.items():
            if (theirs := other._definitions.get(name, ours)) != ours:
                raise InvalidArgumentError(
                    f"the parts differ in the definition of {name}: {ours!r} and {theirs!r}"
                )

    def _stats_with(self, other: "Part") -> dict[str, Any]:
        # Only a part that met damage has the text that describes it.
        shared = self.stats.keys() & other.stats.keys()
        return self.stats | other.stats | {n: self.stats[n] + other.stats[n] for n in shared}


def definitions_behind(
    expressions: Iterable[str | None], define: arguments.Definitions
) -> dict[str, str]:
    """The definitions that the expressions use. Parts may differ in those that only select."""
    texts = [text for text in expressions if text is not None]
    used = {}
    for raw_name, raw_text in reversed(arguments.definitions(define)):
        name = decode(raw_name)
        if any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for text in texts):
            used[name] = decode(raw_text).strip()
            texts.append(used[name])
    return used
