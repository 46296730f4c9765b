"""An open dataset, and the questions it answers."""

import functools
import os
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from . import _native
from ._arguments import U64_MAX, Fields, Ids, Range, Steps
from ._errors import DamageWarning, DatasetNotFoundError, InvalidArgumentError, NotFoundError
from ._results import (
    Columns,
    Field,
    Histogram,
    decode,
    to_columns,
    to_dtype,
    to_histogram,
    to_values,
)

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def open(
    path: AnyPath,
    *,
    memory: int | str | None = None,
    threads: int | None = None,
    open_files: int | None = None,
) -> "Dataset":
    """Opens the steps committed so far.

    `memory` (bytes, or a text such as "1GiB") bounds the cache of indexes plus one running query;
    the arrays that a query returns come on top. `threads` read and decode. `open_files` is the
    most descriptors to keep open.
    """
    return Dataset(path, memory=memory, threads=threads, open_files=open_files)


class Dataset:
    """A dataset, made by `riffle.open`. Threads may share it; a pickled copy opens it anew.

    The queries share these arguments:

    step          a step number, "last", or (first, last); by default all steps
    range         (low, high) of the key, ends included; None leaves an end open
    where         an expression such as "x > 0 and ux <= 2"
    fields        the columns to return; by default "step" and then every field
    skip_damaged  return what is left of damaged data, with a DamageWarning, instead of raising
    """

    def __init__(self, path: AnyPath, **options: int | str | None) -> None:
        """The same as `riffle.open`."""
        name = os.fsdecode(path)
        self._path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
        self._options = options
        if "\0" in self._path:
            raise InvalidArgumentError(f"path holds a NUL character: {path!r}")
        texts = {
            name: arguments.text(name, str(value))
            for name, value in options.items()
            if value is not None
        }
        self._handle: _native.Dataset | None = None
        try:
            self._handle = _native.Dataset(os.fsencode(self._path), texts)
        except NotFoundError as error:
            raise DatasetNotFoundError(*error.args) from None

    def close(self) -> None:
        """Releases the dataset, once the queries that are still running have ended."""
        self._handle = None

    def refresh(self) -> None:
        """Shows later queries the steps committed, replaced or dropped since it was opened."""
        self._opened().refresh()

    def __enter__(self) -> "Dataset":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        self._opened()
        return functools.partial(Dataset, **self._options), (self._path,)

    def __repr__(self) -> str:
        state = "closed" if self.closed else f"key={self.key!r} steps={len(self.steps)}"
        return f"<riffle.Dataset {self._path!r} {state}>"

    @property
    def path(self) -> str:
        """The absolute path."""
        return self._path

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._handle is None

    @property
    def key(self) -> str:
        """The name of the field that records are sorted by."""
        return str(self.info()["key"])

    @property
    def id(self) -> str | None:
        """The name of the field that `track` looks up, if there is one."""
        name: str | None = self.info()["id"]
        return name

    @property
    def fields(self) -> dict[str, Field]:
        """The fields of a record, in order, by name."""
        return {
            decode(name): Field(decode(name), to_dtype(kind), decode(unit))
            for name, kind, unit in self._opened().fields()
        }

    @property
    def steps(self) -> npt.NDArray[np.int64]:
        """The step numbers, ascending."""
        return np.asarray(self.info()["steps"], np.int64)

    @property
    def times(self) -> npt.NDArray[np.float64]:
        """The time of each of `steps`."""
        return np.asarray(self.info()["times"], np.float64)

    @property
    def attributes(self) -> dict[str, Any]:
        """The dataset's attributes: texts, numbers and arrays."""
        return to_values(self._opened().attributes())

    def info(self) -> dict[str, Any]:
        """format_version, key and id, and for each step: steps, times and records."""
        values = to_values(self._opened().info(), arrays=("steps", "times", "records"))
        values.setdefault("id", None)
        return values

    def step_info(self, step: int | str) -> dict[str, Any]:
        """How a step, or "last", was written: records, key_min, owner_records, cuts and more."""
        entries = self._opened().step_info(self._one_step(step))
        return to_values(entries, arrays=("owner_records", "cuts"))

    def step_attributes(self, step: int | str) -> dict[str, Any]:
        """The attributes of a step, or of "last"."""
        return to_values(self._opened().step_attributes(self._one_step(step)))

    def query(
        self,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        limit: int | None = None,
        unordered: bool = False,
        shard: tuple[int, int] | None = None,
        skip_damaged: bool = False,
    ) -> Columns:
        """The matching records, by step and then key.

        `limit` is the most rows in all. `unordered` lets a step's rows come in the fastest order.
        `shard=(i, n)` keeps part i, from 0, of n disjoint and balanced parts.
        """
        query = self._select(step, range, where, skip_damaged, fields, limit, unordered, shard)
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
        shard: tuple[int, int] | None = None,
        skip_damaged: bool = False,
    ) -> Iterator[Columns]:
        """The rows of `query`, `size` at a time, for results that do not fit in memory."""
        size = arguments.integer("size", size, low=1)
        query = self._select(step, range, where, skip_damaged, fields, limit, unordered, shard)
        return _read_batches(query, query.rows(), size)

    def count(
        self,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        shard: tuple[int, int] | None = None,
        skip_damaged: bool = False,
    ) -> int:
        """The number of matching records, over all chosen steps."""
        query = self._select(step, range, where, skip_damaged, shard=shard)
        count = query.count()
        _final_stats(query)
        return count

    def top(
        self,
        n: int,
        *,
        lowest: bool = False,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        skip_damaged: bool = False,
    ) -> Columns:
        """For each step, the n records with the highest keys, descending; or the lowest."""
        query = self._select(step, range, where, skip_damaged, fields)
        cursor = query.top(arguments.integer("n", n), bool(lowest))
        return to_columns(cursor.read(U64_MAX), _final_stats(query))

    def quantile(
        self,
        q: npt.ArrayLike,
        *,
        weight: str | None = None,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        skip_damaged: bool = False,
    ) -> Columns:
        """For each step and each q in [0, 1], the ceil(q N)-th smallest key that is not NaN.

        With a `weight`, it is the smallest key at which that field's running sum reaches q of its
        total. The columns are "step", "quantile" and the key.
        """
        options = {} if weight is None else {"weight": arguments.text("weight", weight)}
        query = self._select(step, range, where, skip_damaged)
        cursor = query.quantiles(np.array(q, np.float64).ravel(), options)
        return to_columns(cursor.read(U64_MAX), _final_stats(query))

    def hist(
        self,
        field: str | None = None,
        *,
        bins: int = 20,
        range: Range = None,
        log: bool = False,
        weight: str | None = None,
        outside: bool = True,
        step: Steps = None,
        key_range: Range = None,
        where: str | None = None,
        skip_damaged: bool = False,
    ) -> Histogram:
        """A histogram of `field`, by default the key, for each step and on shared bins.

        Here `range` spans the bins, and `key_range` chooses the records. `log` makes bins of equal
        ratio. `weight` names a field to sum in place of counting. Without `outside`, the totals
        below, above and nan are left at 0, and those records need not be read.
        """
        options = {"bins": b"%d" % arguments.integer("bins", bins, low=1)}
        if field is not None:
            options["field"] = arguments.text("field", field)
        if range is not None:
            options["range"] = arguments.range_text("range", range)
        if not outside:
            options["outside"] = b"false"
        if log:
            options["log"] = b"true"
        if weight is not None:
            options["weight"] = arguments.text("weight", weight)
        query = self._select(step, key_range, where, skip_damaged)
        edges, counts = query.histogram(options)
        histogram = to_histogram(edges.read(U64_MAX), counts.read)
        histogram.stats.update(_final_stats(query))
        return histogram

    def track(
        self,
        ids: Ids,
        *,
        step: Steps = None,
        range: Range = None,
        where: str | None = None,
        fields: Fields = None,
        skip_damaged: bool = False,
    ) -> Columns:
        """The records that have one of the IDs, by ID and then step.

        The result's `stats` say why an ID has no row, or several in a step:

        ids_not_found     IDs that have no row, for whatever reason
        ids_filtered_out  those of them that the steps hold, but `range` or `where` rejects
        ids_repeated      IDs that have several rows in one step, and so no single trajectory
        """
        signed = self.id is not None and self.fields[self.id].dtype.kind == "i"
        array, impossible = arguments.id_array(ids, signed)
        query = self._select(step, range, where, skip_damaged, fields)
        cursor = query.track(array, array.dtype.kind == "i")
        columns = to_columns(cursor.read(U64_MAX), _final_stats(query))
        columns.stats["ids_not_found"] += impossible
        return columns

    def _opened(self) -> _native.Dataset:
        handle = self._handle
        if handle is None:
            raise InvalidArgumentError(f"{self._path} is closed; open it again")
        return handle

    def _one_step(self, step: int | str) -> int:
        if step != "last":
            return arguments.step_number(step)
        steps = self.steps
        if steps.size == 0:
            raise NotFoundError(f"{self._path} has no steps yet")
        return int(steps[-1])

    def _select(
        self,
        step: Steps,
        range: Range,
        where: str | None,
        skip_damaged: bool,
        fields: Fields = None,
        limit: int | None = None,
        unordered: bool = False,
        shard: tuple[int, int] | None = None,
    ) -> _native.Query:
        query = _native.Query(self._opened())
        query.skip_damaged(bool(skip_damaged))
        query.unordered(bool(unordered))
        if step is not None:
            query.steps(arguments.steps_text(step))
        if range is not None:
            query.range(arguments.range_text("range", range))
        if where is not None:
            query.where(arguments.text("where", where))
        if fields is not None:
            query.fields(arguments.field_names(fields))
        if limit is not None:
            query.limit(arguments.integer("limit", limit))
        if shard is not None:
            index, count = arguments.pair("shard", shard, "(index, count)")
            query.shard(arguments.integer("shard", index), arguments.integer("shard", count))
        return query


def _final_stats(query: _native.Query) -> dict[str, Any]:
    """The statistics of a query that has ended. Warns its caller's caller of what was lost."""
    stats = to_values(query.stats())
    if stats["damaged_parts"]:
        message = f"up to {stats['lost_records']} records are lost to damage:\n{stats['damage']}"
        warnings.warn(message.rstrip(), DamageWarning, stacklevel=3)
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
