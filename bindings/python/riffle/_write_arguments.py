"""Turns the fields, options and attributes of a writer into what its native module takes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from ._arguments import Options
from ._errors import InvalidArgumentError
from ._records import convert
from ._results import Entries, Field

Schema = Mapping[str, npt.DTypeLike | Field] | np.dtype[Any] | Iterable[Any]
Attributes = Mapping[str, Any] | None


def _type_name(dtype: np.dtype[Any]) -> str | None:
    if dtype.kind in "iu" or (dtype.kind == "f" and dtype.itemsize in (4, 8)):
        return f"{dtype.kind}{8 * dtype.itemsize}"
    if dtype.kind in "SV" and dtype.itemsize > 0 and dtype.names is None and dtype.shape == ():
        return f"bytes{dtype.itemsize}"
    return None


def _stored(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype("u1") if dtype.kind == "b" else dtype.newbyteorder("=")


def _field(name: str, kind: Any, unit: str = "") -> Field:
    if isinstance(kind, Field):
        kind, unit = kind.dtype, kind.unit
    try:
        dtype = None if kind is None else _stored(np.dtype(kind))
    except TypeError:
        dtype = None
    if dtype is None or _type_name(dtype) is None:
        raise InvalidArgumentError(
            f"field {name!r} cannot have the type {kind!r}; give one of NumPy's, whose sizes are "
            'in bytes: "f4", "f8", "i1" to "i8", "u1" to "u8", or "S12" for 12 bytes'
        )
    return Field(name, dtype, unit)


def schema(fields: Any, units: Mapping[str, str] | None) -> list[Field]:
    if isinstance(fields, np.dtype) and fields.names is not None:
        fields = {name: fields[name] for name in fields.names}
    described = list(fields.items() if hasattr(fields, "items") else _listed(fields))
    found = [_field(*each) for each in described]
    if units is None:
        return found
    if not isinstance(units, Mapping):
        raise TypeError(f'units must be a dict such as {{"x": "m"}}, not {units!r}')
    names = [field.name for field in found]
    for name in units:
        if name not in names:
            raise InvalidArgumentError(f"units names {name!r}, which is not among {names}")
    return [field._replace(unit=units.get(field.name, field.unit)) for field in found]


def _listed(fields: Any) -> Iterable[Any]:
    is_list = isinstance(fields, (list, tuple))
    if is_list and all(isinstance(each, (list, tuple)) and len(each) in (2, 3) for each in fields):
        return list(fields)
    raise TypeError(
        'fields must be a dict such as {"energy": "f4"}, a structured dtype, or a list of '
        f"(name, type) or (name, type, unit), not {fields!r}"
    )


def field_entries(fields: Iterable[Field]) -> Entries:
    return [
        (
            arguments.text("a field's name", field.name),
            str(_type_name(field.dtype)),
            arguments.text(f"the unit of {field.name!r}", field.unit),
        )
        for field in fields
    ]


def _option_text(name: str, value: Any) -> bytes:
    if name == "hot" and arguments.is_collection(value):
        return arguments.range_text(name, value)
    if isinstance(value, (bytes, os.PathLike)):
        value = os.fsdecode(value)
    elif isinstance(value, Mapping):
        value = ",".join(f"{field}:{setting}" for field, setting in value.items())
    elif arguments.is_collection(value):
        value = ",".join(str(each) for each in value)
    return arguments.text(name, str(value))


def option_texts(options: Mapping[str, Any]) -> Options:
    """None, an empty list and an empty dict leave an option at its default."""
    return {
        name: _option_text(name, value)
        for name, value in options.items()
        if value is not None and not (isinstance(value, (list, tuple, dict)) and not value)
    }


def _attribute(name: str, value: Any) -> tuple[str, bytes]:
    if isinstance(value, (str, bytes)):
        return "text", value.encode(errors="surrogateescape") if isinstance(value, str) else value
    array = np.asarray(value)
    dtype = _stored(array.dtype)
    type_name = _type_name(dtype)
    if type_name is None or dtype.kind in "SV" or array.ndim > 1:
        raise TypeError(
            f"attribute {name!r} must be a text, a number or a flat list of numbers, not {value!r}"
        )
    return type_name, convert(f"attribute {name!r}", value, dtype).tobytes()


def attribute_entries(attributes: Attributes) -> Entries:
    if attributes is None:
        return []
    if not isinstance(attributes, Mapping):
        raise TypeError(f"attributes must be a dict, not {attributes!r}")
    return [
        (arguments.text("an attribute's name", name), *_attribute(name, value))
        for name, value in attributes.items()
    ]
