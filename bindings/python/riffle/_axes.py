"""Turns the arguments that describe a histogram's bins into the C API's options for each axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from ._arguments import Options, Range, is_collection
from ._errors import InvalidArgumentError
from ._results import place_of

Edges = npt.ArrayLike | Sequence[npt.ArrayLike | None] | None
Bins = int | Edges
Ranges = Range | Sequence[Range]
Log = bool | str | Sequence[bool] | Sequence[str]


def _edges_text(edges: Any) -> bytes:
    if not is_collection(edges):
        raise TypeError(f"edges must be a sequence of numbers, not {edges!r}")
    return ",".join(repr(arguments.real("an edge", edge)) for edge in edges).encode()


def _log_flags(log: Any, fields: list[str]) -> list[bool] | None:
    """A flag for each field, if `log` gives names."""
    names = list(log) if is_collection(log) else [log]
    if not all(isinstance(name, str) for name in names):
        return None
    for name in names:
        place_of(name, fields)
    return [field in names for field in fields]


def _is_log(log: Any) -> bool:
    # Programs also write a flag as 0, 1 or None.
    if log is not None and not (np.asarray(log).dtype.kind in "biu" and log in (0, 1)):
        raise TypeError(f"log must be True, False or the names of fields, not {log!r}")
    return bool(log)


def _axis_options(field: Any, bins: Any, bounds: Any, log: Any, edges: Any) -> Options:
    options = arguments.text_options(field=field)
    if is_collection(bins) and edges is None:
        bins, edges = None, bins
    if edges is not None:
        if bins is not None or bounds is not None:
            raise InvalidArgumentError("edges fix the bins, so leave out their number and range")
        options["edges"] = _edges_text(edges)
    if bins is not None:
        options["bins"] = b"%d" % arguments.integer("bins", bins, low=1)
    if bounds is not None:
        options["range"] = arguments.range_text("range", bounds)
    if is_collection(log):
        raise TypeError(f"for one field, log must be True or False, not {log!r}")
    if _is_log(log):
        options["log"] = b"true"
    return options


def histogram_options(field: Any, bins: Any, bounds: Any, log: Any, edges: Any) -> Options:
    """With one axis there is none to choose, so any true value of `log` counts."""
    return _axis_options(field, bins, bounds, log if is_collection(log) else bool(log), edges)


def _serves_all(name: str, value: Any, axes: int) -> bool:
    """Whether an argument is one value for all axes, and not a value for each."""
    if not is_collection(value):
        return True
    if name == "log" or any(is_collection(item) or isinstance(item, str) for item in value):
        return False
    if name == "range":
        return True
    if name == "edges":
        return all(item is not None for item in value)
    # As in numpy.histogram2d, numbers are edges unless there is one for each axis. A tuple of the
    # wrong length is more likely a slip.
    return len(value) != axes and not isinstance(value, tuple)


def grid_options(fields: Any, bins: Any, bounds: Any, log: Any, edges: Any) -> list[Options]:
    names = list(fields)
    if None in names:
        raise TypeError(f"each of several fields must be a str: {names!r}")
    if not 1 <= len(names) <= 3:
        raise InvalidArgumentError(f"a histogram has 1 to 3 fields, not {len(names)}")
    if isinstance(bounds, str) and "," in bounds:
        bounds = bounds.split(",")
    given = {"bins": bins, "range": bounds, "log": _log_flags(log, names) or log, "edges": edges}
    shared = {name for name, value in given.items() if _serves_all(name, value, len(names))}
    each = {
        name: [value] * len(names) if name in shared else list(value)
        for name, value in given.items()
    }
    for name, values in each.items():
        if len(values) != len(names):
            raise InvalidArgumentError(
                f"{name} has {len(values)} values for {len(names)} fields; "
                "give one for each, or one for all"
            )
    # Where only some axes have edges, a shared number of bins or range is meant for the others.
    fixed = [e is not None or is_collection(b) for e, b in zip(each["edges"], each["bins"])]
    if not all(fixed):
        for name in shared & {"bins", "range"}:
            each[name] = [None if is_fixed else given[name] for is_fixed in fixed]
    return [_axis_options(*axis) for axis in zip(names, *each.values())]
