"""Rows that are read when another library asks for them."""

from typing import Any

from ._arguments import Fields, Steps
from ._arrow import write_parquet
from ._dask import dask_frame
from ._dataset_base import DatasetBase
from ._optional import optional
from ._polars import lazy_frame
from ._results import Field, to_values
from ._source import Selection, Source


class Scan:
    """The rows of a query, made by `Dataset.scan`. Each use reads them anew, a batch at a time.

    Its steps are those that the dataset showed when it was made. It stays valid once the dataset
    is closed.
    """

    def __init__(
        self, dataset: DatasetBase, step: Steps, fields: Fields, selection: Selection
    ) -> None:
        self._source = Source(dataset, step, fields, selection)

    def __repr__(self) -> str:
        path, steps = self._source.dataset.path, self._source.steps
        return f"<riffle.Scan {path!r} steps={len(steps)} fields={list(self.fields)}>"

    @property
    def fields(self) -> dict[str, Field]:
        """The columns, in order, by name."""
        return dict(self._source.columns)

    @property
    def stats(self) -> dict[str, Any]:
        """What the latest pass over the rows has read and lost. Ask once that has ended."""
        return to_values((self._source.latest or self._source.whole()).stats())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """All the rows, for `pyarrow.table`, `polars.DataFrame` and any other taker of Arrow."""
        return self._source.whole().arrow_stream()

    def to_parquet(self, path: Any, *, row_group_size: int | None = None, **options: Any) -> int:
        """Streams the rows into a Parquet file through pyarrow, and returns their number.

        `path` can also be a file that is open for writing. A row group has `row_group_size` rows,
        by default 16 MiB of them. `options` go to `pyarrow.parquet.ParquetWriter`. A file that is
        at the path is replaced only on success.
        """
        return write_parquet(self._source, path, row_group_size, options)

    def to_arrow_dataset(self) -> Any:
        """A `pyarrow.dataset.Dataset` that reads only what a DuckDB or pyarrow query needs."""
        optional("pyarrow.dataset", "to_arrow_dataset()")
        from ._arrow_dataset import ArrowDataset

        return ArrowDataset(self._source)

    def to_polars(self) -> Any:
        """A `polars.LazyFrame` that reads only what its query needs."""
        return lazy_frame(self._source)

    def to_dask(self, *, shards: int | None = None) -> Any:
        """A `dask.dataframe.DataFrame` that reads only the columns that are used.

        Each step has `shards` partitions: by default, enough to keep each within 128 MiB.
        """
        return dask_frame(self._source, shards)
