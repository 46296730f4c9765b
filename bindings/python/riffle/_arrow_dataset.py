"""A pyarrow dataset, which DuckDB tells the columns and the filter of its query."""

from collections.abc import Iterator
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs

from . import _arguments as arguments
from ._arrow import arrow_batch, arrow_schema
from ._arrow_filter import Filter
from ._at_exit import stopped_at_exit
from ._conditions import ALWAYS
from ._source import Source


class Scanner:
    """In place of pyarrow's scanner, which would read far ahead of a consumer that is slow or done.

    It reads a batch when one is asked for.
    """

    def __init__(self, source: Source, columns: Any, filter: Any, batch_size: int | None) -> None:
        self._source, self._columns, self._filter = source, columns, filter
        if batch_size is not None:
            batch_size = arguments.integer("batch_size", batch_size, low=1)
        self._batch_size = batch_size
        self.dataset_schema = arrow_schema(pa, source.columns.values())
        empty = ds.dataset(self.dataset_schema.empty_table())
        self.projected_schema = empty.scanner(columns=columns, filter=filter).projected_schema

    def to_reader(self) -> Any:
        """The batches for DuckDB, which leaves the filter to its source: NaN is above all."""
        filter = self._filter
        if filter is not None:
            floats = {n for n, field in self._source.columns.items() if field.dtype.kind == "f"}
            filter = Filter(filter).as_in_sql(floats)
        batches = stopped_at_exit(self._batches(filter))
        return pa.RecordBatchReader.from_batches(self.projected_schema, batches)

    def to_batches(self) -> Iterator[Any]:
        return self._batches(self._filter)

    def to_table(self) -> Any:
        return pa.Table.from_batches(self.to_batches(), self.projected_schema)

    def head(self, num_rows: int) -> Any:
        batches, left = [], num_rows
        for batch in self._batches(self._filter, num_rows if self._filter is None else None):
            batches.append(batch.slice(0, left))
            if (left := left - batch.num_rows) <= 0:
                break
        return pa.Table.from_batches(batches, self.projected_schema)

    def count_rows(self) -> int:
        if self._filter is None:
            return self._source.whole().count()
        batches = Scanner(self._source, [], self._filter, None).to_batches()
        return sum(batch.num_rows for batch in batches)

    def _names(self, filter: Filter | None) -> list[str]:
        """The columns to read."""
        every = list(self._source.columns)
        used = [] if filter is None else [filter.fields]
        if isinstance(self._columns, dict):
            used += [Filter(expression).fields for expression in self._columns.values()]
        else:
            used.append(set(every if self._columns is None else self._columns))
        if None in used:
            return every
        return [name for name in every if any(name in (names or ()) for names in used)] or every[:1]

    def _batches(self, expression: Any, limit: int | None = None) -> Iterator[Any]:
        source = self._source
        filter = None if expression is None else Filter(expression)
        condition = ALWAYS if filter is None else filter.condition(source.operands)
        names = self._names(filter)
        schema = arrow_schema(pa, (source.columns[name] for name in names))
        for _, arrays in source.read(names, condition, limit, self._batch_size):
            batch = arrow_batch(pa, schema, arrays)
            if expression is None and self._columns in (None, names):
                yield batch
                continue
            kept = ds.dataset(batch).to_table(self._columns, expression, use_threads=False)
            yield from kept.to_batches()


class ArrowDataset(ds.FileSystemDataset):  # type: ignore[misc]
    """Made by `to_arrow_dataset`. `to_table`, `to_batches` and the like go through `scanner`."""

    def __init__(self, source: Source) -> None:
        # Arrow's C++ can bypass `scanner`. It then fails on this path, which is a directory. With
        # no path it would find no rows, and with no base it would crash.
        files, format = pyarrow.fs.LocalFileSystem(), ds.IpcFileFormat()
        path = source.dataset.path.encode(errors="backslashreplace").decode()
        schema = arrow_schema(pa, source.columns.values())
        super().__init__([format.make_fragment(path, files)], schema, format, files)
        self._source = source

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrowDataset, (self._source,)

    def scanner(
        self, columns: Any = None, filter: Any = None, batch_size: int | None = None,
        *tuning: Any, **named_tuning: Any,
    ) -> Scanner:
        """pyarrow's options for threads and reading ahead have no effect."""
        return Scanner(self._source, columns, filter, batch_size)

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise NotImplementedError(
            "a Riffle dataset has no such method; pass columns and a filter to to_table() or "
            "to_batches(), or query it with DuckDB"
        )

    filter = get_fragments = join = join_asof = replace_schema = sort_by = take = _refuse
