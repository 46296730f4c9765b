"""Turns Python arguments into what the C API takes, without rounding any of them."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
import numpy.typing as npt

from ._errors import InvalidArgumentError

Step = SupportsIndex | str
Steps = Step | tuple[SupportsIndex | None, SupportsIndex | None] | Iterable[Step] | None
Definitions = Mapping[str, str | float] | None
Shard = tuple[int, int] | None
Options = dict[str, bytes]
Range = str | tuple[SupportsFloat | None, SupportsFloat | None] | None
Fields = str | Iterable[str] | None
Ids = SupportsIndex | Iterable[SupportsIndex]

U64_MAX = 2**64 - 1


class StoredShard(tuple[int, int]):
    """As a `shard`: part `index`, from 0, of `count` parts of each step as it is stored.

    Each part reads only its own logs, so that all together read every block about once.
    """

    def __new__(cls, index: int, count: int) -> "StoredShard":
        parts: Any = index, count
        return super().__new__(cls, parts)

    def __getnewargs__(self) -> tuple[int, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"StoredShard{tuple(self)}"


def text(name: str, value: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {value!r}")
    if "\0" in value:
        raise InvalidArgumentError(f"{name} holds a NUL character: {value!r}")
    return value.encode(errors="surrogateescape")


def text_options(**values: str | None) -> Options:
    """The options that are not None."""
    return {name: text(name, value) for name, value in values.items() if value is not None}


def real(name: str, value: Any) -> float:
    if isinstance(value, (str, bytes)) or not isinstance(value, SupportsFloat):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def integer(name: str, value: Any, low: int = 0, high: int = U64_MAX) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not low <= number <= high:
        raise InvalidArgumentError(f"{name} must be from {low} to {high}, not {number}")
    return number


def is_collection(value: Any) -> bool:
    """Texts and arrays without an axis count as single values."""
    is_single = isinstance(value, (str, bytes)) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_single


def step_number(value: Any) -> int:
    return integer("step", value, -(2**63), 2**63 - 1)


def pair(name: str, value: Any, form: str) -> tuple[Any, Any]:
    # NumPy refuses to give the shape of a sequence that has an array in it.
    is_sequence = isinstance(value, (tuple, list)) or np.ndim(value) == 1
    if not is_sequence or len(value) != 2:
        raise TypeError(f"{name} must be a pair {form}, not {value!r}")
    first, second = value
    for item in (first, second):
        if is_collection(item):
            raise TypeError(
                f"{name} must be a pair {form} of single numbers, but holds {item!r}; "
                "take one element of that, as with [0]"
            )
    return first, second


def _step_text(step: Any) -> bytes:
    return text("step", step) if isinstance(step, str) else b"%d" % step_number(step)


def _span_text(span: tuple[Any, ...]) -> bytes:
    if len(span) != 2:
        raise TypeError(
            f"as a tuple, step must be (first, last), not {span!r}; single steps go in a list, "
            f'as in {list(span)!r}, and a stride in a range or a text "A:B:STRIDE"'
        )
    return b":".join(b"" if end is None else b"%d" % step_number(end) for end in span)


def steps_text(steps: Any) -> bytes:
    # A list such as [0, 100] reads as two steps, so only a tuple is taken for a span.
    if isinstance(steps, tuple):
        return _span_text(steps)
    items = [_step_text(step) for step in (steps if is_collection(steps) else [steps])]
    if not items:
        raise InvalidArgumentError("step is empty; name at least one, or pass None for all")
    return b",".join(items)


def definitions(define: Definitions) -> list[tuple[bytes, bytes]]:
    if define is None:
        return []
    if not isinstance(define, Mapping):
        raise TypeError(f'define must be a dict such as {{"r": "hypot(x, z)"}}, not {define!r}')
    return [
        (text("a defined name", name), _expression_text(f"the definition of {name}", value))
        for name, value in define.items()
    ]


def _expression_text(name: str, value: Any) -> bytes:
    if isinstance(value, (int, np.integer)):
        return b"%d" % value
    return text(name, repr(float(value)) if isinstance(value, (float, np.floating)) else value)


def _bound_text(name: str, bound: Any) -> bytes:
    if bound is None:
        return b""
    if isinstance(bound, (int, np.integer)):
        return b"%d" % bound
    if not isinstance(bound, SupportsFloat):
        raise TypeError(f"an end of {name} must be a number or None, not {bound!r}")
    number = float(bound)
    # The shortest form of a large float is not the integer that it stands for.
    exact = number.is_integer() and abs(number) <= 2**64
    return b"%d" % number if exact else repr(number).encode()


def range_text(name: str, bounds: Range) -> bytes:
    if isinstance(bounds, str):
        return text(name, bounds)
    return b":".join(_bound_text(name, end) for end in pair(name, bounds, "(low, high)"))


def field_names(fields: str | Iterable[str]) -> tuple[bytes, ...]:
    names = [fields] if isinstance(fields, str) else list(fields)
    if not names:
        raise InvalidArgumentError("fields is empty; name at least one, or pass None for all")
    return tuple(text("a field's name", name) for name in names)


def id_array(ids: Any, signed: bool) -> npt.NDArray[Any]:
    """The IDs in their order: as the id field's kind of integer, or as objects if one is not."""
    limits = np.iinfo(np.int64 if signed else np.uint64)
    is_table = isinstance(ids, Mapping) or hasattr(ids, "columns")
    if hasattr(ids, "__array__"):
        ids = np.asarray(ids).ravel()
        is_table = is_table or ids.dtype.names is not None
    elif not is_collection(ids):
        ids = [ids]
    if not (isinstance(ids, np.ndarray) and ids.dtype.kind in "iu"):
        try:
            # NumPy would make floats of a list that has both negative and very large numbers.
            ids = np.array([operator.index(each) for each in ids], object)
        except TypeError as error:
            message = f"ids must be integers (a float cannot hold every ID): {error}"
            if is_table:
                message = "ids must be integers, not rows; pass the id column: rows[dataset.id]"
            raise TypeError(message) from None
    fit = ids.size == 0 or (limits.min <= int(ids.min()) and int(ids.max()) <= limits.max)
    return np.ascontiguousarray(ids, limits.dtype if fit else object)


def possible_ids(ids: npt.NDArray[Any], signed: bool) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
    """Those of an `id_array` that the id field can hold, and a mask of where they are in it."""
    if ids.dtype != object:
        return ids, np.ones(len(ids), bool)
    limits = np.iinfo(np.int64 if signed else np.uint64)
    possible = (ids >= limits.min) & (ids <= limits.max)
    return ids[possible].astype(limits.dtype), possible
