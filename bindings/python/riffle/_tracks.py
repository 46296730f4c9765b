"""Trajectories as arrays of particle x step."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from . import _native, _plot
from ._arguments import U64_MAX, Ids
from ._errors import InvalidArgumentError
from ._results import Field, decode, place_of, to_arrays, to_fields, to_values


class Tracks(dict[str, npt.NDArray[Any]]):
    """A dict with an array for each field: `tracks["x"][i, j]` is for `ids[i]` at `steps[j]`.

    `present[i, j]` says whether there is such a record. In the gaps, floats are NaN and other
    fields zero. `units` has each field's unit, and `stats` the counters of `Dataset.track`.
    """

    ids: npt.NDArray[Any]
    steps: npt.NDArray[np.int64]
    times: npt.NDArray[np.float64]
    present: npt.NDArray[np.bool_]
    units: dict[str, str]
    stats: dict[str, Any]

    def masked(self, field: str) -> "np.ma.MaskedArray[Any, Any]":
        """A field as a masked array, whose sums and extremes pass over the gaps."""
        place_of(field, list(self))
        return np.ma.MaskedArray(self[field], ~self.present)  # type: ignore[no-untyped-call]

    def plot(self, *fields: str, ax: Any = None, **style: Any) -> Any:
        """Draws a line for each particle with Matplotlib, broken at gaps. Returns the Axes.

        One field, by default the first, is drawn against time, and two against each other. `style`
        goes to `Axes.plot`.
        """
        if len(fields) > 2:
            raise InvalidArgumentError(f"a plot shows one field or two: {fields}")
        shown = [self._for_plot(name) for name in fields or list(self)[:1]]
        if len(shown) == 1:
            shown.insert(0, ("time", np.broadcast_to(self.times, self.present.shape)))
        (x_label, x), (y_label, y) = shown
        return _plot.paths(ax, self.ids, x_label, x, y_label, y, style)

    def _for_plot(self, name: str) -> tuple[str, npt.NDArray[np.float64]]:
        place_of(name, [each for each, values in self.items() if values.dtype.kind != "S"])
        return _plot.label(name, self.units[name]), np.where(self.present, self[name], np.nan)


def _periods(unwrap: Mapping[str, float] | None, names: list[str]) -> dict[str, float]:
    if unwrap is None:
        return {}
    if not isinstance(unwrap, Mapping):
        raise TypeError(f'unwrap must be a dict of periods such as {{"x": 32}}, not {unwrap!r}')
    periods = {name: arguments.real(f"the period of {name}", unwrap[name]) for name in unwrap}
    for name, period in periods.items():
        place_of(name, names)
        if not 0 < period < math.inf:
            raise InvalidArgumentError(f"the period of {name} must be finite and above 0: {period}")
    return periods


def _unwrapped(values: npt.NDArray[Any], present: Any, period: float) -> npt.NDArray[np.float64]:
    result = np.where(present, values.astype(np.float64), np.nan)
    # Each value is compared with the latest finite one before it, however long ago that was.
    finite = np.isfinite(result)
    latest = np.maximum.accumulate(np.where(finite, np.arange(result.shape[1]), 0), axis=1)
    carried = np.take_along_axis(np.where(finite, result, np.nan), latest, axis=1)
    crossings = np.nan_to_num(np.round(np.diff(carried, axis=1) / period))
    result[:, 1:] -= period * np.cumsum(crossings, axis=1)
    return result


def _refuse_repeats(ids: npt.NDArray[Any], steps: npt.NDArray[Any]) -> None:
    repeats = np.flatnonzero((ids[1:] == ids[:-1]) & (steps[1:] == steps[:-1]))
    if repeats.size > 0:
        raise InvalidArgumentError(
            f"ID {ids[repeats[0]]} has several records in step {steps[repeats[0]]}, and so no "
            "single trajectory; choose among them with where, or get them all with track()"
        )


def read_tracks(
    query: _native.Query,
    id_field: Field,
    ids: Ids,
    fields: str | Iterable[str],
    unwrap: Mapping[str, float] | None,
) -> Tracks:
    """Runs the query, and changes it."""
    names = [decode(name) for name in arguments.field_names(fields)]
    periods = _periods(unwrap, names)
    signed = id_field.dtype.kind == "i"
    tracks = Tracks()
    tracks.ids = arguments.id_array(ids, signed).copy()
    wanted, possible = arguments.possible_ids(tracks.ids, signed)
    distinct, place_in_distinct = np.unique(wanted, return_inverse=True)

    asked = list(dict.fromkeys([id_field.name, "step", *names]))
    query.fields(arguments.field_names(asked))
    cursor = query.track(distinct, signed)
    described = dict(zip(asked, to_fields(cursor.fields())))
    for name in periods:
        if described[name].dtype.kind == "S":
            raise InvalidArgumentError(f"{name} is not a number, so it cannot be unwrapped")
    columns = dict(zip(asked, to_arrays(cursor.read(U64_MAX))))
    _refuse_repeats(columns[id_field.name], columns["step"])
    tracks.stats = to_values(query.stats())
    tracks.stats["ids_not_found"] += len(set(tracks.ids[~possible]))
    tracks.units = {name: described[name].unit for name in names}
    chosen = to_values(query.info(), ("steps", "times"))
    tracks.steps, tracks.times = chosen["steps"], chosen["times"]

    # The number of each cell's record, or -1.
    records = np.full((len(distinct), len(tracks.steps)), -1)
    rows = np.searchsorted(distinct, columns[id_field.name].astype(distinct.dtype))
    records[rows, np.searchsorted(tracks.steps, columns["step"])] = np.arange(len(rows))
    records = records[place_in_distinct]
    tracks.present = np.zeros((len(tracks.ids), len(tracks.steps)), bool)
    tracks.present[possible] = records >= 0
    order = records[records >= 0]
    for name in tracks.units:
        column = columns.pop(name)
        values = np.zeros(tracks.present.shape, column.dtype)
        if column.dtype.kind == "f":
            values.fill(np.nan)
        values[tracks.present] = column[order]
        if name in periods:
            values = _unwrapped(values, tracks.present, periods[name])
        tracks[name] = values
    return tracks
