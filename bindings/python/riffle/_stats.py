"""The result of `Dataset.stats`, and how those of shards are combined."""

import dataclasses
import functools
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from . import _native, _plot
from ._errors import InvalidArgumentError
from ._moment_sums import Floats, MomentSums
from ._parts import Part
from ._results import decode, place_of, times_of, to_arrays, to_fields, to_values

# A mean this many times the values' span away from them shows that the weights all but cancel.
_FAR = 1000


@dataclasses.dataclass(frozen=True, eq=False)
class Stats(Part):
    """`mean[i, j]` is for `steps[i]` and `fields[j]`; so are `min`, `max` and `nan`.

    `weight` is the sum of the weights, or else the count, and `covariance[i, j, k]` is divided by
    it. `nan` counts the values that are NaN. The extremes pass over those, and are NaN if nothing
    is left. If a field is a 64-bit integer they hold Python's numbers, so as to stay exact.
    """

    fields: list[str]
    steps: npt.NDArray[np.int64]
    times: Floats
    count: npt.NDArray[np.uint64]
    weight: Floats
    min: npt.NDArray[Any]
    max: npt.NDArray[Any]
    nan: npt.NDArray[np.uint64]
    mean: Floats
    covariance: Floats
    stats: dict[str, Any]
    units: list[str]
    weight_field: str | None
    # Kept where `mean` and `covariance` may have lost what a later sum needs.
    _sums: MomentSums | None = dataclasses.field(default=None, repr=False)
    _definitions: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def variance(self) -> Floats:
        """The diagonal of `covariance`."""
        return np.diagonal(self.covariance, axis1=1, axis2=2).copy()

    @property
    def std(self) -> Floats:
        """The standard deviations; NaN where negative weights make a variance negative."""
        with np.errstate(invalid="ignore"):
            return np.sqrt(self.variance)

    @staticmethod
    def combine(parts: Iterable["Stats"]) -> "Stats":
        """The result for all the records of disjoint parts, such as shards. `+` does the same."""
        listed = list(parts)
        if not listed or not all(isinstance(part, Stats) for part in listed):
            raise InvalidArgumentError("combine takes one or more results of stats()")
        return functools.reduce(operator.add, listed)

    def __add__(self, other: "Stats") -> "Stats":
        if not isinstance(other, Stats):
            return NotImplemented
        self._refuse_unlike(other, "fields", "steps", "weight_field")
        with np.errstate(all="ignore"):
            sums = self._as_sums() + other._as_sums()
            return dataclasses.replace(
                self,
                count=self.count + other.count,
                weight=sums.weight[:, 0].copy(),
                min=np.where((other.min < self.min) | (self.min != self.min), other.min, self.min),
                max=np.where((other.max > self.max) | (self.max != self.max), other.max, self.max),
                nan=self.nan + other.nan,
                mean=sums.mean(),
                covariance=sums.covariance(),
                stats=self._stats_with(other),
                _sums=sums,
            )

    def plot(self, *fields: str, ax: Any = None, **style: Any) -> Any:
        """Draws the means of `fields`, by default all, against time with Matplotlib.

        A band shows one standard deviation. `style` goes to `Axes.plot`. Returns the Axes.
        """
        shown = [place_of(name, self.fields) for name in fields or self.fields]
        labels = [_plot.label(self.fields[i], self.units[i]) for i in shown]
        return _plot.bands(ax, self.times, labels, self.mean[:, shown], self.std[:, shown], style)

    def _as_sums(self) -> MomentSums:
        if self._sums is not None:
            return self._sums
        has_infinity = np.isinf(self.min.astype("f8")) | np.isinf(self.max.astype("f8"))
        finite = (self.nan == 0) & ~has_infinity
        return MomentSums.of(self.weight, self.mean, self.covariance, finite)


def _extremes(columns: list[npt.NDArray[Any]], empty: npt.NDArray[np.bool_]) -> npt.NDArray[Any]:
    needs_objects = any(column.dtype.kind in "iu" and column.itemsize == 8 for column in columns)
    kind = object if needs_objects else np.float64
    table: npt.NDArray[Any] = np.stack([column.astype(kind) for column in columns], 1)
    table[empty] = np.nan
    return table


def _run(query: _native.Query, names: tuple[bytes, ...], weight: str | None) -> Stats:
    cursor = query.moments(names, arguments.text_options(weight=weight))
    steps, count, total, *rest = to_arrays(cursor.read(arguments.U64_MAX))
    size = len(names)
    least, greatest, nan, mean = (rest[first : 4 * size : 4] for first in range(4))
    return Stats(
        fields=[decode(name) for name in names],
        steps=steps,
        times=times_of(query, steps),
        count=count,
        weight=total,
        min=_extremes(least, count == 0),
        max=_extremes(greatest, count == 0),
        nan=np.stack(nan, 1),
        mean=np.stack(mean, 1),
        covariance=np.stack(rest[4 * size :], 1).reshape(-1, size, size),
        stats=to_values(query.stats()),
        units=[field.unit for field in to_fields(cursor.fields())[3 : 3 + 4 * size : 4]],
        weight_field=weight,
    )


def read_stats(query: _native.Query, names: tuple[bytes, ...], weight: str | None) -> Stats:
    """Runs the query, and may change it."""
    result = _run(query, names, weight)
    if weight is None:
        return result
    # Where weights cancel, dividing by their sum has lost what these records add to a larger
    # whole. Those steps are asked again, for the weights of each sign.
    with np.errstate(all="ignore"):
        low, high = result.min.astype("f8"), result.max.astype("f8")
        is_far = np.maximum(low - result.mean, result.mean - high) > _FAR * (high - low)
        cancelled = (result.count > 0) & ((result.weight == 0) | is_far.any(axis=1))
        if not cancelled.any():
            return result
        query.steps(arguments.steps_text(result.steps[cancelled]))
        # A field's name may be such that it cannot stand inside an expression, but can be defined.
        query.define(b"riffle_signed_weight", arguments.text("weight", weight))
        positive, negative = (
            _run(query, names, f"{side}(0, riffle_signed_weight)")._as_sums()
            for side in ("max", "min")
        )
        sums = result._as_sums()
        sums.replace_steps(cancelled, positive + negative)
    return dataclasses.replace(result, _sums=sums)
