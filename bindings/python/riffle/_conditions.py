"""What another engine's filter says about the records that Riffle must read.

A filter is never translated exactly. It becomes a condition that is true of at least the records
that pass it, and the engine's own filter then decides. Whatever is not understood keeps them all.
"""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeGuard

import numpy as np

Number = int | float

_RELATIONS = {
    "<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt,
}
MIRRORED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}

# Riffle tests each alternative on each record, so the engine is faster at more than these.
_MOST_ALTERNATIVES = 32
# Far within the 100 levels that Riffle parses.
_MOST_DEPTH = 32
_MOST_TERMS = 1000
# Up to here, even an f32 holds every integer.
_EXACT_IN_ANY_FLOAT = 2**24


class Condition:
    """Without more, one that keeps every record."""

    depth = 0

    def text(self) -> str | None:
        """In Riffle's language, for these records or more; None for all."""
        return None

    def may_hold(self, known: Mapping[str, Number]) -> bool:
        """False only if no record with these values, such as its step, is kept."""
        return True

    def values_of(self, name: str) -> frozenset[Number] | None:
        """The values that a field must be among, if the condition lists them."""
        return None


ALWAYS = Condition()


def _quoted(name: str) -> str | None:
    return next((quote + name + quote for quote in '`"' if quote not in name), None)


def _literal(value: Number) -> str:
    # "inf" could be a field.
    return repr(value).replace("inf", "1e999")


@dataclass(frozen=True)
class _Test(Condition):
    """An IEEE comparison with a value that Riffle need not round."""

    name: str
    relation: str
    value: Number
    negated: bool = False

    def text(self) -> str | None:
        if (field := _quoted(self.name)) is None:
            return None
        return f"{'not ' if self.negated else ''}{field} {self.relation} {_literal(self.value)}"

    def may_hold(self, known: Mapping[str, Number]) -> bool:
        if (own := known.get(self.name)) is None:
            return True
        return bool(_RELATIONS[self.relation](own, self.value)) != self.negated


@dataclass(frozen=True)
class _Among(Condition):
    """An integer field has one of the values."""

    name: str
    values: frozenset[Number]

    def text(self) -> str | None:
        if len(self.values) <= _MOST_ALTERNATIVES:
            return any_of(_Test(self.name, "==", value) for value in sorted(self.values)).text()
        low, high = min(self.values), max(self.values)
        return all_of([_Test(self.name, ">=", low), _Test(self.name, "<=", high)]).text()

    def may_hold(self, known: Mapping[str, Number]) -> bool:
        return known[self.name] in self.values if self.name in known else bool(self.values)

    def values_of(self, name: str) -> frozenset[Number] | None:
        return self.values if name == self.name else None


class _Joined(Condition):
    def __init__(self, parts: list[Condition]) -> None:
        self.parts = parts
        self.depth = 1 + max((part.depth for part in parts), default=0)


class _AllOf(_Joined):
    def text(self) -> str | None:
        texts = (part.text() for part in self.parts[:_MOST_TERMS])
        return " and ".join(f"({text})" for text in texts if text is not None) or None

    def may_hold(self, known: Mapping[str, Number]) -> bool:
        return all(part.may_hold(known) for part in self.parts)

    def values_of(self, name: str) -> frozenset[Number] | None:
        lists = [values for part in self.parts if (values := part.values_of(name)) is not None]
        return lists[0].intersection(*lists[1:]) if lists else None


class _AnyOf(_Joined):
    def text(self) -> str | None:
        if len(self.parts) > _MOST_ALTERNATIVES:
            return None
        texts = [part.text() for part in self.parts] or ["step != step"]
        return None if None in texts else " or ".join(f"({text})" for text in texts)

    def may_hold(self, known: Mapping[str, Number]) -> bool:
        return any(part.may_hold(known) for part in self.parts)

    def values_of(self, name: str) -> frozenset[Number] | None:
        found: set[Number] = set()
        for part in self.parts:
            if (values := part.values_of(name)) is None:
                return None
            found |= values
        return frozenset(found)


def _joined(kind: type[_Joined], parts: Iterable[Condition]) -> Condition:
    flat: list[Condition] = []
    for part in parts:
        flat += part.parts if isinstance(part, kind) else [part]
    joined = flat[0] if len(flat) == 1 else kind(flat)
    return joined if joined.depth <= _MOST_DEPTH else ALWAYS


def all_of(parts: Iterable[Condition]) -> Condition:
    return _joined(_AllOf, parts)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _joined(_AnyOf, parts)


class Outcomes(NamedTuple):
    """Where a filter may be true, and where it may be false. Both are needed to negate it."""

    true: Condition
    false: Condition

    def __invert__(self) -> "Outcomes":
        return Outcomes(self.false, self.true)

    def __and__(self, other: "Outcomes") -> "Outcomes":
        return Outcomes(all_of([self.true, other.true]), any_of([self.false, other.false]))

    def __or__(self, other: "Outcomes") -> "Outcomes":
        return ~(~self & ~other)


UNKNOWN = Outcomes(ALWAYS, ALWAYS)


def constant(value: bool) -> Outcomes:
    true = Outcomes(ALWAYS, any_of([]))
    return true if value else ~true


class Operand(NamedTuple):
    """A numeric field, the step or the time. Its comparisons follow IEEE."""

    name: str
    dtype: np.dtype[Any]

    def is_nan(self) -> Outcomes:
        if self.dtype.kind != "f":
            return constant(False)
        # Unlike x != x, this is a range, which indexes and zone maps can answer.
        return ~self.compare(">=", -math.inf)

    def compare(self, relation: str, value: object) -> Outcomes:
        if relation == "!=":
            return ~self.compare("==", value)
        if not _is_number(value):
            return UNKNOWN
        low, high = self._around(value)
        if low == high:
            if relation == "==" and isinstance(low, int):
                return self.among([low])
            return Outcomes(_Test(self.name, relation, low), _Test(self.name, relation, low, True))
        # From low to high, the outcome depends on how the engine rounds.
        from_low, to_high = _Test(self.name, ">=", low), _Test(self.name, "<=", high)
        if relation == "==":
            return Outcomes(all_of([from_low, to_high]), ALWAYS)
        if relation.startswith(">"):
            return Outcomes(from_low, _Test(self.name, ">", high, True))
        return Outcomes(to_high, _Test(self.name, "<", low, True))

    def among(self, values: Sequence[Any]) -> Outcomes:
        if not all(map(_is_number, values)):
            return UNKNOWN
        if self.dtype.kind != "f":
            if not all(isinstance(value, int) for value in values):
                return UNKNOWN
            few = values[:_MOST_ALTERNATIVES]
            unequal = all_of(_Test(self.name, "==", value, True) for value in few)
            return Outcomes(_Among(self.name, frozenset(values)), unequal)
        # Engines differ on whether -0 is among [0], so any record may fail.
        if len(values) <= _MOST_ALTERNATIVES:
            return Outcomes(any_of(self.compare("==", value).true for value in values), ALWAYS)
        within = self.compare(">=", min(values)) & self.compare("<=", max(values))
        return Outcomes(within.true, ALWAYS)

    def _around(self, value: Number) -> tuple[Number, Number]:
        """Bounds outside which all ways to compare agree: exactly, or rounding either side."""
        if self.dtype.kind != "f":
            if isinstance(value, int) or math.isinf(value):
                return value, value
            if abs(value) < _EXACT_IN_ANY_FLOAT:
                value = int(value) if value.is_integer() else value
                return value, value
            margin = int(abs(value)) // (_EXACT_IN_ANY_FLOAT // 2)
            return int(value) - margin, int(value) + margin
        with np.errstate(over="ignore", under="ignore"):
            rounded = self.dtype.type(value)
            if float(rounded) == value:
                return float(rounded), float(rounded)
            towards = self.dtype.type(math.inf if float(rounded) < value else -math.inf)
            low, high = sorted([float(rounded), float(np.nextafter(rounded, towards))])
        return low, high


def _is_number(value: object) -> TypeGuard[Number]:
    return type(value) in (int, float) and value == value
