"""A Dask DataFrame, with a partition for each step and stored shard."""

import copy
import functools
import hashlib
import pickle
import uuid
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from ._arguments import U64_MAX, StoredShard
from ._arrow import arrow_array
from ._dataset_base import DatasetBase
from ._errors import DamagedError, InvalidArgumentError, StaleError
from ._optional import optional
from ._source import Arrays, Source

_PARTITION_BYTES = 128 << 20


def dask_frame(source: Source, shards: int | None) -> Any:
    dd = optional("dask.dataframe", "to_dask()", "Dask", extra="dataframe")
    if source.selection.limit is not None or source.selection.shard is not None:
        raise InvalidArgumentError(
            "to_dask() divides the rows itself, so it takes no limit or shard; "
            "use the frame's head(), or shards="
        )
    empty = _empty_frame(source, list(source.columns))
    if len(source.steps) == 0:
        return dd.from_pandas(empty, npartitions=1)
    opening = _Opening(source.dataset)
    parts = []
    for index in range(len(source.steps)):
        count = _shards_of(source, index) if shards is None else shards
        count = arguments.integer("shards", count, low=1)
        version = _version(source.dataset, source.steps[index])
        parts += [
            _Partition(opening, source.part(index, StoredShard(shard, count)), version)
            for shard in range(count)
        ]
    return dd.from_map(_read, parts, meta=empty, label="riffle", enforce_metadata=False)


def _version(dataset: DatasetBase, step: int) -> bytes | None:
    """Tells apart two writings of a step, which mostly have the same number of records."""
    try:
        facts = {name: np.asarray(fact).tolist() for name, fact in dataset.step_info(step).items()}
    except DamagedError:
        return None  # Reading it fails or warns.
    return hashlib.sha256(repr(facts).encode()).digest()


def _shards_of(source: Source, index: int) -> int:
    rows = int(source.records[index])
    selection = source.selection
    if rows * source.row_size > _PARTITION_BYTES and selection.range is not None:
        # The key's index has this count, whereas that of a condition would take a scan.
        step = source.steps[index]
        rows = source.dataset._select(
            step, selection.range, None, None, None, 0, selection.skip_damaged
        ).count()
    return max(1, -(-rows * source.row_size // _PARTITION_BYTES))


class _Opening:
    """Lets a frame's partitions share one open dataset in each worker, and so its indexes.

    A later frame opens it anew, as it may have changed.
    """

    def __init__(self, dataset: DatasetBase) -> None:
        self.token = uuid.uuid4().hex
        self.pickled = pickle.dumps(dataset)


@functools.lru_cache(maxsize=2)
def _open(token: str, pickled: bytes) -> Any:
    return pickle.loads(pickled)


class _Partition:
    """It holds no open dataset, so that Dask can copy it and send it at no cost."""

    def __init__(self, opening: _Opening, source: Source, version: bytes | None) -> None:
        self._opening, self._source, self._version = opening, source, version
        del source.dataset

    def __dask_tokenize__(self) -> tuple[Any, ...]:
        return self._opening.token, int(self._source.steps[0]), str(self._source.selection.shard)

    def opened(self) -> Source:
        source = copy.copy(self._source)
        source.dataset = _open(self._opening.token, self._opening.pickled)
        (step,) = source.steps
        if _version(source.dataset, step) != self._version:
            raise StaleError(
                f"step {step} of {source.dataset.path} was replaced after to_dask(); "
                "refresh the dataset and call it again"
            )
        return source


def _read(partition: _Partition, columns: list[str] | None = None) -> Any:
    """Dask passes `columns` to a function that has an argument of that name."""
    source = partition.opened()
    names = list(source.columns) if columns is None else columns
    batches = list(source.read(names, batch_rows=U64_MAX))
    return _frame(names, *batches[0]) if batches else _empty_frame(source, names)


def _empty_frame(source: Source, names: list[str]) -> Any:
    return _frame(names, 0, [np.empty(0, source.columns[name].dtype) for name in names])


def _frame(names: list[str], rows: int, arrays: Arrays) -> Any:
    pandas = optional("pandas", "to_dask()")
    columns = {name: _column(pandas, array) for name, array in zip(names, arrays)}
    return pandas.DataFrame(columns, pandas.RangeIndex(rows), copy=False)


def _column(pandas: Any, array: npt.NDArray[Any]) -> Any:
    if array.dtype.kind != "S":
        return array
    # Dask would take a column of Python's bytes for text, and decode it.
    pa = optional("pyarrow", "to_dask() with a field of bytes")
    return pandas.arrays.ArrowExtensionArray(arrow_array(pa, array).cast(pa.large_binary()))
