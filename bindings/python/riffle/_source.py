"""Reads the rows of a scan, or just the columns and records of it that an engine wants."""

import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from . import _native
from ._arguments import U64_MAX, Definitions, Fields, Range, Shard, Steps, StoredShard
from ._conditions import ALWAYS, Condition, Operand
from ._dataset_base import DatasetBase
from ._errors import InvalidArgumentError, warn_of_damage
from ._results import Field, to_arrays, to_fields, to_values

Arrays = list[npt.NDArray[Any]]
_Sizes = Iterator[int]  # the rows of each batch

_BATCH_BYTES = 2 << 20
# The records of IDs are put in order in memory, about this many at a time.
_LOOKED_UP_ROWS = 1 << 18


class Selection(NamedTuple):
    """The arguments of a scan, besides its steps and fields."""

    range: Range
    where: str | None
    define: Definitions
    sample: float | None
    seed: int
    skip_damaged: bool
    limit: int | None
    unordered: bool
    shard: Shard


def _utf8(text: str) -> str:
    """As the Arrow stream writes it."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


class Source:
    """`columns` are by the names that engines know. `operands` are those that a filter can use."""

    def __init__(
        self, dataset: DatasetBase, step: Steps, fields: Fields, selection: Selection
    ) -> None:
        # A handle of its own, which outlives the `with` block of the caller's.
        self.dataset = object.__new__(type(dataset))
        vars(self.dataset).update(vars(dataset))
        # The caller may go on to change these.
        define = selection.define
        self.selection = selection._replace(
            range=copy.copy(selection.range),
            define=dict(define) if isinstance(define, Mapping) else define,
        )
        dataset._refuse_joined(fields)
        stored = dataset.fields
        wanted = ["step", *stored] if fields is None else fields
        expressions = [wanted] if isinstance(wanted, str) else list(wanted)
        query = self._query(step, expressions, self.selection)
        info = to_values(query.info(), ("steps", "records"))
        self.steps, self.records = info["steps"], info["records"]

        self.columns: dict[str, Field] = {}
        self.operands: dict[str, Operand] = {}
        self._expressions: dict[str, str] = {}
        for expression, (name, dtype, unit) in zip(expressions, to_fields(query.rows().fields())):
            if (label := _utf8(name)) in self.columns:
                raise InvalidArgumentError(f"fields has {name!r} twice; a table has each name once")
            self.columns[label] = Field(label, dtype, _utf8(unit))
            self._expressions[label] = expression
            if dtype.kind != "S" and (name in stored or name in ("step", "time")):
                self.operands[label] = Operand(name, dtype)
        self.row_size = sum(field.dtype.itemsize for field in self.columns.values())
        self.latest: _native.Query | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "latest": None}

    def whole(self) -> _native.Query:
        """A query for all the rows and columns."""
        self.latest = self._query_of(self.steps, list(self._expressions.values()), self.selection)
        return self.latest

    def part(self, index: int, shard: StoredShard) -> "Source":
        """A shard of one of the steps."""
        part = copy.copy(self)
        part.steps, part.records = (
            each[index : index + 1].copy() for each in (self.steps, self.records)
        )
        part.selection = self.selection._replace(shard=shard)
        return part

    def read(
        self,
        names: Sequence[str],
        condition: Condition = ALWAYS,
        limit: int | None = None,
        batch_rows: int | None = None,
    ) -> Iterator[tuple[int, Arrays]]:
        """Batches of the first `limit` rows, as their number and the named columns.

        Rows that fail `condition` may be left out.
        """
        expressions = [self._expressions[name] for name in names] or ["step"]
        dtypes = [self.columns[name].dtype for name in names]
        most = max(1, _BATCH_BYTES // max(8, sum(dtype.itemsize for dtype in dtypes)))
        # Small batches come first, since an engine applies its own limit by asking for no more.
        sizes = itertools.repeat(batch_rows) if batch_rows else itertools.accumulate(
            itertools.repeat(4), lambda size, by: min(most, size * by), initial=min(most, 1024)
        )
        selection = self.selection
        if limit is not None:
            own = U64_MAX if selection.limit is None else selection.limit
            selection = selection._replace(limit=min(own, limit))
        for arrays in self._narrowed(expressions, selection, condition, sizes):
            # A computed column may have a narrower type in fewer steps.
            yield len(arrays[0]), [a.astype(t, copy=False) for a, t in zip(arrays, dtypes)]

    def _narrowed(
        self, expressions: list[str], selection: Selection, condition: Condition, sizes: _Sizes
    ) -> Iterator[Arrays]:
        # A limit counts the rows before the engine's filter, and a shard of the keys divides the
        # range that a condition would narrow.
        if selection.limit is not None:
            condition = ALWAYS
        steps = self.steps
        if condition is not ALWAYS:
            # The times of now: since a refresh or a pickle, a step may have been replaced.
            now = self.dataset.info()
            times = dict(zip(now["steps"].tolist(), now["times"].tolist()))
            known = (
                {"step": step, "time": times[step]} if step in times else {"step": step}
                for step in steps.tolist()
            )
            steps = steps[np.fromiter(map(condition.may_hold, known), bool)]
        if selection.shard is None and (text := condition.text()) is not None:
            own = selection.where and selection.where.removeprefix("\ufeff")
            selection = selection._replace(where=f"({own}) and ({text})" if own else text)

        id_field = self.dataset.id
        ids = None if id_field is None or selection.shard else condition.values_of(id_field)
        if ids is None:
            if {*expressions} <= {"step", "time"}:
                # As in a count. No order would show, and without one no key need be read.
                selection = selection._replace(unordered=True)
            query = self.latest = self._query_of(steps, expressions, selection)
            return _batches(query, query.rows(), sizes)
        return self._look_up(steps, expressions, selection, list(ids), sizes)

    def _look_up(
        self,
        steps: npt.NDArray[np.int64],
        expressions: list[str],
        selection: Selection,
        ids: list[Any],
        sizes: _Sizes,
    ) -> Iterator[Arrays]:
        """A condition alone would not use the ID index."""
        signed = self.dataset._has_signed_ids()
        possible, _ = arguments.possible_ids(arguments.id_array(ids, signed), signed)
        if selection.unordered:
            query = self.latest = self._query_of(steps, expressions, selection)
            yield from _batches(query, query.track(possible, signed), sizes)
            return
        stride = max(1, _LOOKED_UP_ROWS // max(1, len(possible)))
        with_order = [*expressions, self.dataset.key, "step"]
        for first in range(0, len(steps), stride):
            query = self.latest = self._query(steps[first : first + stride], with_order, selection)
            cursor = query.track(possible, signed)
            for *arrays, key, step in _batches(query, cursor, itertools.repeat(U64_MAX)):
                order = np.lexsort((key, step))
                yield [array[order] for array in arrays]

    def _query_of(
        self, steps: npt.NDArray[np.int64], expressions: list[str], selection: Selection
    ) -> _native.Query:
        if len(steps) == 0:
            return self._query(None, expressions, selection._replace(limit=0))
        return self._query(steps, expressions, selection)

    def _query(self, step: Steps, expressions: list[str], selection: Selection) -> _native.Query:
        return self.dataset._select(step, fields=expressions, **selection._asdict())


def _batches(query: _native.Query, cursor: _native.Cursor, sizes: _Sizes) -> Iterator[Arrays]:
    while len((arrays := to_arrays(cursor.read(next(sizes))))[0]) > 0:
        yield arrays
    warn_of_damage(to_values(query.stats()))
