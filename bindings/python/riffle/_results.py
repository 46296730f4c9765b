"""What queries return, and how it is made from the native module's buffers."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

Entries = list[tuple[bytes, str, bytes]]


class Field(NamedTuple):
    """A field of a record. `unit` is empty if it has none."""

    name: str
    dtype: np.dtype[Any]
    unit: str


class Columns(dict[str, npt.NDArray[Any]]):
    """Rows, as a dict of equally long arrays. `stats` says what the query has read and lost."""

    stats: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Histogram:
    """`counts[i, j]` is for `steps[i]`, from `edges[j]` up to `edges[j + 1]`.

    `below`, `above` and `nan` hold, for each step, what fell in no bin.
    """

    field: str
    edges: npt.NDArray[np.float64]
    steps: npt.NDArray[np.int64]
    counts: npt.NDArray[Any]
    below: npt.NDArray[Any]
    above: npt.NDArray[Any]
    nan: npt.NDArray[Any]
    stats: dict[str, Any]


def decode(text: bytes) -> str:
    """Names need not be UTF-8; whatever they are, they can be passed back."""
    return text.decode(errors="surrogateescape")


def to_dtype(type_name: str) -> np.dtype[Any]:
    if type_name.startswith("bytes"):
        return np.dtype("S" + type_name.removeprefix("bytes"))
    return np.dtype(f"{type_name[0]}{int(type_name[1:]) // 8}")


def to_columns(entries: Entries, stats: dict[str, Any]) -> Columns:
    columns = Columns(
        (decode(name), np.frombuffer(data, to_dtype(kind))) for name, kind, data in entries
    )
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


def to_histogram(edge_entries: Entries, read: Callable[[int], Entries]) -> Histogram:
    """Gathers the rows of riffle_query_histogram_rows a few at a time. Leaves `stats` empty."""
    ((field, edges),) = to_columns(edge_entries, {}).items()
    # A bytearray grows without a copy, so the counts are never held twice.
    binned, unbinned, steps = bytearray(), bytearray(), bytearray()
    while len((rows := to_columns(read(16384), {}))["bin"]) > 0:
        in_bin = rows["bin"] >= 0
        binned += rows["count"][in_bin].tobytes()
        unbinned += rows["count"][~in_bin].tobytes()
        steps += rows["step"][rows["bin"] == 0].tobytes()
    dtype = rows["count"].dtype
    counts = np.frombuffer(binned, dtype).reshape(-1, len(edges) - 1)
    below, above, nan = np.frombuffer(unbinned, dtype).reshape(-1, 3).T.copy()
    return Histogram(field, edges, np.frombuffer(steps, np.int64), counts, below, above, nan, {})
