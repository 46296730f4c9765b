"""What queries return, and how it is made from the native module's buffers."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import InvalidArgumentError

Entries = list[tuple[bytes, str, bytes]]


class Field(NamedTuple):
    """A field of a record. `unit` is empty if it has none."""

    name: str
    dtype: np.dtype[Any]
    unit: str


class Columns(dict[str, npt.NDArray[Any]]):
    """Rows, as a dict of equally long arrays. `stats` says what the query has read and lost."""

    stats: dict[str, Any]


def place_of(name: str, fields: Sequence[str]) -> int:
    """Where a field is among those of a result."""
    if name not in fields:
        raise InvalidArgumentError(f"{name!r} is not among the fields {', '.join(fields)}")
    return fields.index(name)


def decode(text: bytes) -> str:
    """Names need not be UTF-8; whatever they are, they can be passed back."""
    return text.decode(errors="surrogateescape")


def to_dtype(type_name: str) -> np.dtype[Any]:
    if type_name.startswith("bytes"):
        return np.dtype("S" + type_name.removeprefix("bytes"))
    return np.dtype(f"{type_name[0]}{int(type_name[1:]) // 8}")


def to_fields(entries: Entries) -> list[Field]:
    return [Field(decode(name), to_dtype(kind), decode(unit)) for name, kind, unit in entries]


def to_arrays(entries: Entries) -> list[npt.NDArray[Any]]:
    return [np.frombuffer(data, to_dtype(kind)) for _, kind, data in entries]


def to_columns(entries: Entries, stats: dict[str, Any]) -> Columns:
    columns = Columns(zip((decode(name) for name, _, _ in entries), to_arrays(entries)))
    columns.stats = stats
    return columns


def to_values(entries: Entries, arrays: Collection[str] = ()) -> dict[str, Any]:
    """Texts and arrays by name. One number stands alone, unless its name is in `arrays`."""
    values: dict[str, Any] = {}
    for raw_name, kind, data in entries:
        name = decode(raw_name)
        if kind == "text":
            values[name] = decode(data)
        else:
            array = np.frombuffer(bytearray(data), to_dtype(kind))
            values[name] = array.item() if array.size == 1 and name not in arrays else array
    return values


def times_of(query: _native.Query, steps: npt.NDArray[np.int64]) -> npt.NDArray[np.float64]:
    """The times of some of the query's steps."""
    info = to_values(query.info(), ("steps", "times"))
    times: npt.NDArray[np.float64] = info["times"][np.searchsorted(info["steps"], steps)]
    return times
