"""Turns what `Step.append` is given into an array for each field, without changing any value."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ._errors import InvalidArgumentError
from ._results import Field

Array = npt.NDArray[Any]

# Columns of another type are converted in pieces, so that the copy stays small and in the cache.
_PIECE_BYTES = 1 << 20


def _has_missing(values: Any) -> bool:
    """Of a column of Arrow, polars or pandas, which NumPy would turn into floats for a NaN."""
    if hasattr(values, "columns"):
        return False  # A table is refused for its shape.
    if hasattr(values, "null_count"):
        return bool(values.null_count() if callable(values.null_count) else values.null_count)
    is_nullable = hasattr(values, "isna") and not isinstance(values.dtype, np.dtype)
    return is_nullable and bool(np.asarray(values.isna()).any())


def _is_typed(values: Any) -> bool:
    """Whether it is an array of some kind, such as a memoryview of Cython's."""
    if hasattr(values, "__array__") or hasattr(values, "__array_interface__"):
        return True
    try:
        with memoryview(values):
            return not isinstance(values, bytes)
    except TypeError:
        return False


def _as_array(what: str, values: Any) -> Array:
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise InvalidArgumentError(f"{what} has masked values; fill them, or leave those rows out")
    if _has_missing(values):
        raise InvalidArgumentError(f"{what} has missing values; fill them, or leave those rows out")
    # Left to itself, NumPy rounds a list of large integers to floats.
    return np.asarray(values, None if _is_typed(values) else object)


def _same_numbers(source: Array, result: Array) -> Array:
    if source.dtype.kind == "O":
        same: Array = (result.astype(object) == source) | ((source != source) & (result != result))
        return same
    same = (result.astype(source.dtype) == source) & ((result < 0) == (source < 0))
    if result.dtype.kind == "f" and source.dtype.kind in "iu":
        # Some processors convert 2**63 back to the greatest integer, which it was rounded from.
        same &= result < float(np.iinfo(source.dtype).max + 1)
    return same


def _to_numbers(what: str, source: Array, dtype: np.dtype[Any]) -> Array:
    kind = source.dtype.kind
    if kind == "b" or (kind == "f" and np.can_cast(source.dtype, dtype)):
        return source.astype(dtype)
    if kind not in "iuO":
        # Floats are refused by type: those that happen to fit today would fail in a later step.
        raise TypeError(
            f"{what} is {dtype}, which cannot hold every {source.dtype}; change its type, or "
            f'convert the values with .astype("{dtype.str[1:]}")'
        )
    if kind == "O":
        items = [each.item() if isinstance(each, np.generic) else each for each in source]
        for item in items:
            if not isinstance(item, (int, float)):
                raise TypeError(f"{what} must hold numbers, not {item!r}")
        source = np.array(items, object)
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # NumPy 1 wraps around, and says so
        try:
            result = source.astype(dtype)
        except (OverflowError, ValueError) as error:
            raise InvalidArgumentError(f"{what} is {dtype}: {error}") from None
        same = _same_numbers(source, result)
    if not same.all():
        raise InvalidArgumentError(
            f"{what} is {dtype}, which cannot hold {source[np.argmin(same)]} exactly; change its "
            f"type, or convert the value with numpy.{dtype}"
        )
    return result


def _to_bytes(what: str, source: Array, dtype: np.dtype[Any]) -> Array:
    if source.dtype.kind == "S" and source.itemsize <= dtype.itemsize:
        return source.astype(f"S{dtype.itemsize}")
    texts = [each.encode() if isinstance(each, str) else each for each in source.tolist()]
    for text in texts:
        if not isinstance(text, bytes):
            raise TypeError(f"{what} must hold bytes or texts, not {text!r}")
        if len(text) > dtype.itemsize:
            raise InvalidArgumentError(f"{what} has {dtype.itemsize} bytes, too few for {text!r}")
    return np.array(texts, f"S{dtype.itemsize}")


def _fits(array: Array, dtype: np.dtype[Any]) -> bool:
    if dtype.kind in "SV":
        is_bytes = array.dtype.kind in "SV" and array.dtype.names is None
        return is_bytes and array.itemsize == dtype.itemsize
    return bool(array.dtype == dtype)


def convert(what: str, values: Any, dtype: np.dtype[Any]) -> Array:
    """The same values with one axis and in `dtype`; not a copy if they have it."""
    array = np.atleast_1d(_as_array(what, values))
    if _fits(array, dtype):
        return array
    return (_to_bytes if dtype.kind in "SV" else _to_numbers)(what, array, dtype)


def _named_columns(records: Any) -> dict[Any, Any]:
    if records is None or isinstance(records, Mapping):
        return dict(records or {})
    if isinstance(records, np.ndarray):
        names = records.dtype.names
    else:
        # An Arrow table has `columns` too, but those are not names.
        names = getattr(records, "column_names", None) or getattr(records, "columns", None)
    if names is None:
        raise TypeError(
            "records must be a dict of arrays, a structured array or a DataFrame, not "
            f"{type(records).__name__}"
        )
    return {name: records[name] for name in names}


def _columns(fields: Sequence[Field], records: Any, more: Mapping[str, Any]) -> list[Array]:
    named = _named_columns(records)
    if repeated := [name for name in more if name in named]:
        raise InvalidArgumentError(f"append got {repeated} both in the records and by keyword")
    named.update(more)
    missing = [field.name for field in fields if field.name not in named]
    if missing or len(named) > len(fields):
        known = {field.name for field in fields}
        unknown = [name for name in named if name not in known]
        problems = [f"lack the fields {missing}"] if missing else []
        problems += [f"have the columns {unknown}, which are not fields"] if unknown else []
        raise InvalidArgumentError("the records " + " and ".join(problems))
    return [_as_array(f"field {field.name!r}", named[field.name]) for field in fields]


def _length(fields: Sequence[Field], columns: Sequence[Array]) -> int:
    names: dict[int, str] = {}
    for field, column in zip(fields, columns):
        if column.ndim > 1:
            raise InvalidArgumentError(
                f"field {field.name!r} has the shape {column.shape}; it must have one axis"
            )
        if column.ndim == 1:
            names.setdefault(len(column), field.name)
    if not names:
        raise InvalidArgumentError("every field is a constant; give at least one as an array")
    if len(names) > 1:
        lengths = ", ".join(f"{name!r} has {length}" for length, name in names.items())
        raise InvalidArgumentError(f"the fields differ in length: {lengths}")
    return next(iter(names))


def pieces(fields: Sequence[Field], records: Any, more: Mapping[str, Any]) -> Iterator[list[Array]]:
    """The records, as equally long arrays of the fields' types. One piece, unless types differ."""
    columns = _columns(fields, records, more)
    count = _length(fields, columns)
    if count == 0:
        return
    labels = [f"field {field.name!r}" for field in fields]
    converted_bytes = 0
    for place, (field, column) in enumerate(zip(fields, columns)):
        if column.ndim == 0:
            # A constant counts by its value, as a Python number does.
            constant = column if _fits(column, field.dtype) else column.astype(object)
            columns[place] = np.broadcast_to(convert(labels[place], constant, field.dtype), count)
        elif not _fits(column, field.dtype):
            converted_bytes += field.dtype.itemsize
    if converted_bytes == 0:
        yield columns
        return
    rows = max(1024, _PIECE_BYTES // converted_bytes)
    for first in range(0, count, rows):
        yield [
            convert(label, column[first : first + rows], field.dtype)
            for label, field, column in zip(labels, fields, columns)
        ]
