"""An open dataset, and the questions it answers."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from . import _native
from ._arguments import U64_MAX, Definitions, Fields, Ids, Range, Shard, Steps
from ._axes import Bins, Edges, Log, Ranges, grid_options, histogram_options
from ._dataset_base import AnyPath, DatasetBase
from ._errors import InvalidArgumentError, warn_of_damage
from ._histogram import Grid, Histogram, read_grid, read_histogram
from ._parts import definitions_behind
from ._results import Columns, to_columns, to_values
from ._scan import Scan
from ._source import Selection
from ._stats import Stats, read_stats
from ._tracks import Tracks, read_tracks


def open(
    path: AnyPath,
    *,
    memory: int | str | None = None,
    threads: int | None = None,
    open_files: int | None = None,
    plan: str | None = None,
) -> "Dataset":
    """Opens the steps committed so far.

    `memory` (bytes, or a text such as "1GiB") bounds the cache of indexes plus one running query;
    the arrays that a query returns come on top. `threads` read and decode. `open_files` is the
    most descriptors to keep open. `plan` is "auto", or "index" or "scan" to overrule the planner.
    """
    return Dataset(path, memory=memory, threads=threads, open_files=open_files, plan=plan)


class Dataset(DatasetBase):
    """A dataset, made by `riffle.open`. Threads may share it; a pickled copy opens it anew.

    The queries share these arguments:

    step          a step number, "last", a list or range of them, or (first, last); by default all
    range         (low, high) of the key, ends included; None leaves an end open
    where         a condition such as "hypot(x, z) < 2 and ever(0, energy < 0.3)"
    define        names for expressions, as in {"r": "hypot(x, z)"}; each may use those before it
    sample, seed  the share of the particles to keep, from 0 to 1, and which sample that is
    fields        the columns to return; by default "step" and then every field
    skip_damaged  return what is left of damaged data, with a DamageWarning, instead of raising

    Wherever a field is named, an expression or a defined name can stand.
    """

    def __enter__(self) -> "Dataset":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        self._opened()
        return functools.partial(Dataset, **self._options), (self._path,)

    def query(
        self,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        limit: int | None = None,
        unordered: bool = False,
        shard: Shard = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Columns:
        """The matching records, by step and then key.

        `limit` is the most rows in all. `unordered` lets a step's rows come in the fastest order.
        `shard=(i, n)` keeps part i, from 0, of n disjoint and balanced parts. With
        `shard=riffle.StoredShard(i, n)`, each part reads only its own logs.
        """
        query = self._select(
            step, range, where, define, sample, seed, skip_damaged,
            fields=fields, limit=limit, unordered=unordered, shard=shard,
        )
        return to_columns(query.rows().read(U64_MAX), _final_stats(query))

    def batches(
        self,
        size: int = 65536,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        limit: int | None = None,
        unordered: bool = False,
        shard: Shard = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Iterator[Columns]:
        """The rows of `query`, `size` at a time, for results that do not fit in memory."""
        size = arguments.integer("size", size, low=1)
        query = self._select(
            step, range, where, define, sample, seed, skip_damaged,
            fields=fields, limit=limit, unordered=unordered, shard=shard,
        )
        return _read_batches(query, query.rows(), size)

    def scan(
        self,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        limit: int | None = None,
        unordered: bool = False,
        shard: Shard = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Scan:
        """The rows of `query` for Arrow, Parquet, DuckDB, polars or Dask. None is read yet."""
        return Scan(
            self, step, fields,
            Selection(range, where, define, sample, seed, skip_damaged, limit, unordered, shard),
        )

    def to_arrow_dataset(self, **selection: Any) -> Any:
        """A table for DuckDB: `scan(**selection).to_arrow_dataset()`, by default unordered."""
        selection.setdefault("unordered", True)
        return self.scan(**selection).to_arrow_dataset()

    def to_polars(self, **selection: Any) -> Any:
        """A polars LazyFrame: `scan(**selection).to_polars()`."""
        return self.scan(**selection).to_polars()

    def to_dask(self, *, shards: int | None = None, **selection: Any) -> Any:
        """A Dask DataFrame: `scan(**selection).to_dask(shards=shards)`, by default unordered."""
        selection.setdefault("unordered", True)
        return self.scan(**selection).to_dask(shards=shards)

    def count(
        self,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        shard: Shard = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> int:
        """The number of matching records, over all chosen steps."""
        query = self._select(step, range, where, define, sample, seed, skip_damaged, shard=shard)
        count = query.count()
        _final_stats(query)
        return count

    def top(
        self,
        n: int,
        *,
        by: str | None = None,
        lowest: bool = False,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Columns:
        """For each step, the n records with the highest keys, descending; or the lowest.

        `by` ranks them by another field.
        """
        ranking = None if by is None else arguments.text("by", by)
        query = self._select(step, range, where, define, sample, seed, skip_damaged, fields=fields)
        cursor = query.top(ranking, arguments.integer("n", n), bool(lowest))
        return to_columns(cursor.read(U64_MAX), _final_stats(query))

    def quantile(
        self,
        q: npt.ArrayLike,
        *,
        field: str | None = None,
        weight: str | None = None,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Columns:
        """For each step and each q in [0, 1], the ceil(q N)-th smallest value that is not NaN.

        The values are those of `field`, by default the key. With a `weight`, it is the smallest
        value at which that field's running sum reaches q of its total. The columns are "step",
        "quantile" and the field; if that has one of those two names, "_value" is added to it.
        """
        options = arguments.text_options(field=field, weight=weight)
        query = self._select(step, range, where, define, sample, seed, skip_damaged)
        cursor = query.quantiles(np.array(q, np.float64).ravel(), options)
        *labels, (name, kind, data) = cursor.read(U64_MAX)
        if field is not None and any(name == taken for taken, _, _ in labels):
            name += b"_value"
        return to_columns([*labels, (name, kind, data)], _final_stats(query))

    @overload
    def hist(  # type: ignore[misc]  # A str is also a sequence of str.
        self, field: str | None = None, **arguments: Any
    ) -> Histogram:
        ...

    @overload
    def hist(self, field: Sequence[str], **arguments: Any) -> Grid:
        ...

    def hist(  # type: ignore[misc]  # It takes only these keywords.
        self,
        field: str | Sequence[str] | None = None,
        *,
        bins: Bins = None,
        range: Ranges = None,
        log: Log = False,
        edges: Edges = None,
        weight: str | None = None,
        outside: bool = True,
        step: Steps = None,
        key_range: Range = None,
        where: str | None = None,
        shard: Shard = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Histogram | Grid:
        """A histogram of `field`, by default the key, for each step and on shared bins.

        `bins` is their number, by default 20. Here `range` spans the bins, and `key_range` chooses
        the records. `log` makes bins of equal ratio. `edges`, or an array as `bins`, gives the
        edges themselves. `weight` names a field to sum in place of counting. Without `outside`,
        the totals of what is in no bin are left at 0, and those records need not be read.

        A list of up to three fields gives a `Grid`. Then `bins`, `range`, `log` and `edges` each
        have a value for every field, or one for all. `log` can also name the fields that it is for.

        The results of shards add up to that of the whole.
        """
        options = arguments.text_options(weight=weight, outside=None if outside else "false")
        query = self._select(
            step, key_range, where, define, sample, seed, skip_damaged, shard=shard
        )
        self._refuse_joined(field)
        result: Histogram | Grid
        if arguments.is_collection(field):
            axes = grid_options(field, bins, range, log, edges)
            result = read_grid(query, axes, options)
            names = result.fields
        else:
            options |= histogram_options(field, bins, range, log, edges)
            result = read_histogram(query, options)
            names = [result.field]
        result._definitions.update(definitions_behind([*names, weight], define))
        result.stats.update(_final_stats(query))
        return result

    def stats(
        self,
        fields: Fields = None,
        *,
        weight: str | None = None,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        shard: Shard = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Stats:
        """For each step, the count, extremes, means and covariances of `fields`, or of the key.

        `weight` names a field that weighs the means and covariances. The results of shards add up
        to that of the whole.
        """
        self._refuse_joined(fields)
        names = arguments.field_names(self.key if fields is None else fields)
        query = self._select(step, range, where, define, sample, seed, skip_damaged, shard=shard)
        result = read_stats(query, names, weight)
        result._definitions.update(definitions_behind([*result.fields, weight], define))
        warn_of_damage(result.stats)
        return result

    def track(
        self,
        ids: Ids,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Columns:
        """The records that have one of the IDs, by ID and then step.

        The result's `stats` say why an ID has no row, or several in a step:

        ids_not_found     IDs that have no row, for whatever reason
        ids_filtered_out  those of them that the steps hold, but `range` or `where` rejects
        ids_repeated      IDs that have several rows in one step, and so no single trajectory
        """
        signed = self._has_signed_ids()
        wanted = arguments.id_array(ids, signed)
        array, possible = arguments.possible_ids(wanted, signed)
        query = self._select(step, range, where, define, sample, seed, skip_damaged, fields=fields)
        cursor = query.track(array, signed)
        columns = to_columns(cursor.read(U64_MAX), _final_stats(query))
        columns.stats["ids_not_found"] += len(set(wanted[~possible]))
        return columns

    def tracks(
        self,
        ids: Ids,
        *,
        unwrap: Mapping[str, float] | None = None,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        define: Definitions = None,
        sample: float | None = None,
        seed: int = 0,
        skip_damaged: bool = False,
    ) -> Tracks:
        """The records of `track` as arrays, with a row for each of `ids` and a column a step.

        `fields` are by default all but the id. `unwrap` maps periodic fields to their periods, and
        makes them continuous: a particle is taken to move less than half a period from one of its
        records to the next.
        """
        if self.id is None:
            raise InvalidArgumentError(f"{self.path} has no id field, so it has no tracks")
        self._refuse_joined(fields)
        if fields is None:
            fields = [name for name in self.fields if name != self.id] or [self.id]
        query = self._select(step, range, where, define, sample, seed, skip_damaged)
        result = read_tracks(query, self.fields[self.id], ids, fields, unwrap)
        warn_of_damage(result.stats)
        return result


def _final_stats(query: _native.Query) -> dict[str, Any]:
    """The statistics of a query that has ended. Warns its caller's caller of what was lost."""
    stats = to_values(query.stats())
    warn_of_damage(stats, stacklevel=4)
    return stats


def _read_batches(query: _native.Query, cursor: _native.Cursor, size: int) -> Iterator[Columns]:
    rows = size
    while rows == size:
        batch = to_columns(cursor.read(size), to_values(query.stats()))
        rows = len(next(iter(batch.values())))
        if rows < size:
            _final_stats(query)
        if rows > 0:
            yield batch
