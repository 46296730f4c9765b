"""Histograms of one field and of several, and how they are gathered from a cursor."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native, _plot
from ._arguments import U64_MAX, Options
from ._errors import InvalidArgumentError, NotFoundError
from ._parts import Part
from ._results import Field, decode, place_of, times_of, to_arrays, to_columns, to_fields


@dataclasses.dataclass(frozen=True, eq=False)
class Histogram(Part):
    """`counts[i, j]` is for `steps[i]`, from `edges[j]` up to `edges[j + 1]`.

    `below`, `above` and `nan` hold, for each step, what fell in no bin. `unit` is the field's, and
    `weight_field` names what was summed, if anything. `times` has the time of each step.
    """

    field: str
    edges: npt.NDArray[np.float64]
    steps: npt.NDArray[np.int64]
    counts: npt.NDArray[Any]
    below: npt.NDArray[Any]
    above: npt.NDArray[Any]
    nan: npt.NDArray[Any]
    stats: dict[str, Any]
    unit: str = ""
    log: bool = False
    weight_field: str | None = None
    times: npt.NDArray[np.float64] = dataclasses.field(default_factory=lambda: np.empty(0))
    _definitions: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)

    def __add__(self, other: "Histogram") -> "Histogram":
        """The histogram of the records of both, which are disjoint."""
        if not isinstance(other, Histogram):
            return NotImplemented
        self._refuse_unlike(other, "field", "steps", "weight_field")
        _refuse_other_edges(self.field, self.edges, other.edges)
        return dataclasses.replace(
            self,
            counts=self.counts + other.counts,
            below=self.below + other.below,
            above=self.above + other.above,
            nan=self.nan + other.nan,
            stats=self._stats_with(other),
        )

    def plot(self, *, ax: Any = None, density: bool = False, **style: Any) -> Any:
        """Draws a line for each step with Matplotlib, and returns the Axes.

        `density` divides by the bins' widths. `style` goes to `Axes.plot`.
        """
        axis = _plot.Axis(self.field, self.unit, self.edges, self.log)
        return _plot.spectra(ax, axis, self.steps, self.counts, self.weight_field, density, style)


@dataclasses.dataclass(frozen=True, eq=False)
class Grid(Part):
    """A histogram of several fields: `counts[i, j, k]` is for `steps[i]`, bin j of the first field
    and bin k of the second.

    `fields`, `edges`, `units` and `log` have an element for each field. `outside` holds, for each
    step, what fell in no bin or was NaN. `weight_field` names what was summed, if anything. `times`
    has the time of each step.
    """

    fields: list[str]
    edges: list[npt.NDArray[np.float64]]
    steps: npt.NDArray[np.int64]
    counts: npt.NDArray[Any]
    outside: npt.NDArray[Any]
    stats: dict[str, Any]
    units: list[str]
    log: list[bool]
    weight_field: str | None
    times: npt.NDArray[np.float64]
    _definitions: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)

    def __add__(self, other: "Grid") -> "Grid":
        """The grid of the records of both, which are disjoint."""
        if not isinstance(other, Grid):
            return NotImplemented
        self._refuse_unlike(other, "fields", "steps", "weight_field")
        for axis in zip(self.fields, self.edges, other.edges):
            _refuse_other_edges(*axis)
        return dataclasses.replace(
            self,
            counts=self.counts + other.counts,
            outside=self.outside + other.outside,
            stats=self._stats_with(other),
        )

    def plot(
        self,
        *fields: str,
        ax: Any = None,
        step: int | str | None = None,
        density: bool = False,
        **style: Any,
    ) -> Any:
        """Draws a map of one step, by default the last, with Matplotlib. Returns the Axes.

        It shows the two `fields`, by default the first two, summed over any other. One field gives
        a line for each step instead. `density` divides by the bins' sizes. `style` goes to
        `Axes.pcolormesh` or `Axes.plot`.
        """
        shown = [place_of(name, self.fields) for name in fields] or [0, 1][: len(self.fields)]
        if len(shown) > 2 or len(set(shown)) < len(shown):
            raise InvalidArgumentError(f"a plot shows one field or two different ones: {fields}")
        hidden = [axis for axis in range(len(self.fields)) if axis not in shown]
        rows = slice(None) if step is None and len(shown) == 1 else self._row_of(step)
        counts = self.counts[rows].transpose(0, *(1 + axis for axis in shown + hidden))
        counts = counts.sum(axis=tuple(range(1 + len(shown), counts.ndim)))

        x, *y = (self._axis(i) for i in shown)
        notes = ["summed over " + " and ".join(self.fields[i] for i in hidden)] if hidden else []
        if len(shown) == 1:
            steps = self.steps[rows]
            ax = _plot.spectra(ax, x, steps, counts, self.weight_field, density, style)
        else:
            ax = _plot.colour_map(ax, x, y[0], counts[0], self.weight_field, density, style)
            notes.insert(0, f"step {self.steps[rows][0]}")
        if notes:
            ax.set_title(_plot.plain(", ".join(notes)))
        return ax

    def _axis(self, i: int) -> _plot.Axis:
        return _plot.Axis(self.fields[i], self.units[i], self.edges[i], self.log[i])

    def _row_of(self, step: int | str | None) -> slice:
        steps = self.steps.tolist()
        wanted = steps[-1] if steps and step in (None, "last") else step
        if wanted not in steps:
            raise NotFoundError(f"the histogram has no step {step!r}; it has {self.steps}")
        return slice(steps.index(wanted), steps.index(wanted) + 1)


def _refuse_other_edges(field: str, ours: npt.NDArray[Any], theirs: npt.NDArray[Any]) -> None:
    if not np.array_equal(ours, theirs):
        raise InvalidArgumentError(
            f"the parts differ in the edges of {field}; give them the same edges, or the same "
            "bins and range"
        )


def _read_edges(cursor: _native.Cursor) -> tuple[Field, npt.NDArray[np.float64]]:
    return to_fields(cursor.fields())[0], to_arrays(cursor.read(U64_MAX))[0]


def _read_counts(cursor: _native.Cursor, bins: Sequence[int]) -> tuple[npt.NDArray[Any], ...]:
    """The steps, the counts in the bins, and the counts of what is in none."""
    # A bytearray grows without a copy, so the counts are never held twice.
    binned, unbinned, steps = bytearray(), bytearray(), bytearray()
    while len((rows := to_columns(cursor.read(16384), {}))["bin"]) > 0:
        in_bin = rows["bin"] >= 0
        binned += rows["count"][in_bin].tobytes()
        unbinned += rows["count"][~in_bin].tobytes()
        steps += rows["step"][rows["bin"] == 0].tobytes()
    dtype = rows["count"].dtype
    counts = np.frombuffer(binned, dtype).reshape(-1, *bins)
    return np.frombuffer(steps, np.int64), counts, np.frombuffer(unbinned, dtype)


def _weight_field(options: Options) -> str | None:
    return decode(options["weight"]) if "weight" in options else None


def read_histogram(query: _native.Query, options: Options) -> Histogram:
    """Runs the query. Leaves `stats` empty."""
    edge_cursor, count_cursor = query.histogram(options)
    field, edges = _read_edges(edge_cursor)
    steps, counts, unbinned = _read_counts(count_cursor, [len(edges) - 1])
    below, above, nan = unbinned.reshape(-1, 3).T.copy()
    return Histogram(
        field.name, edges, steps, counts, below, above, nan, {},
        unit=field.unit, log="log" in options, weight_field=_weight_field(options),
        times=times_of(query, steps),
    )


def read_grid(query: _native.Query, axes: list[Options], options: Options) -> Grid:
    """Runs the query. Leaves `stats` empty."""
    edge_cursors, count_cursor = query.grid(axes, options)
    fields, edges = zip(*map(_read_edges, edge_cursors))
    steps, counts, outside = _read_counts(count_cursor, [len(each) - 1 for each in edges])
    return Grid(
        [field.name for field in fields], list(edges), steps, counts, outside, {},
        units=[field.unit for field in fields],
        log=["log" in axis for axis in axes],
        weight_field=_weight_field(options),
        times=times_of(query, steps),
    )
