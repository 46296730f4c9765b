"""Rows as pyarrow's batches, and as Parquet."""

import contextlib
import errno
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from ._optional import optional
from ._results import Field
from ._source import Arrays, Source

_ROW_GROUP_BYTES = 16 << 20


def arrow_type(pa: Any, dtype: np.dtype[Any]) -> Any:
    return pa.binary(dtype.itemsize) if dtype.kind == "S" else pa.from_numpy_dtype(dtype)


def arrow_array(pa: Any, array: npt.NDArray[Any]) -> Any:
    """Without a copy, and with the NULs that pad bytes."""
    buffers = [None, pa.py_buffer(array)]
    return pa.Array.from_buffers(arrow_type(pa, array.dtype), len(array), buffers)


def arrow_schema(pa: Any, fields: Iterable[Field]) -> Any:
    """The same as that of the Arrow stream."""
    return pa.schema(
        pa.field(name, arrow_type(pa, dtype), False, {"unit": unit} if unit else None)
        for name, dtype, unit in fields
    )


def arrow_batch(pa: Any, schema: Any, arrays: Arrays) -> Any:
    return pa.RecordBatch.from_arrays([arrow_array(pa, array) for array in arrays], schema=schema)


@contextlib.contextmanager
def _replacing(path: Any) -> Iterator[Any]:
    """A file to write, which takes the place of `path` once it is whole."""
    if not isinstance(path, (str, bytes, os.PathLike)):
        yield path
        return
    path = os.path.expanduser(os.fsdecode(path))
    exists = os.path.exists(path)
    if not os.path.basename(path) or (exists and not os.path.isfile(path)):
        with open(path, "wb") as file:
            yield file
        return
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".riffle-{uuid.uuid4().hex}")
    try:
        file = open(partial, "xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    try:
        with file:
            if exists:
                # Some file systems have no modes.
                with contextlib.suppress(OSError):
                    shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, target)
    except BaseException:
        os.unlink(partial)
        raise


def write_parquet(
    source: Source, path: Any, group_rows: int | None, options: dict[str, Any]
) -> int:
    pa, parquet = (optional(name, "to_parquet()") for name in ("pyarrow", "pyarrow.parquet"))
    if group_rows is None:
        group_rows = _ROW_GROUP_BYTES // source.row_size
    group_rows = arguments.integer("row_group_size", group_rows, low=1)
    schema = arrow_schema(pa, source.columns.values())
    # Most columns of particles have no repeats, so that a dictionary would only add to them.
    options = {"use_dictionary": False, **options}
    total = 0
    with _replacing(path) as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for rows, arrays in source.read(schema.names, batch_rows=group_rows):
            writer.write_batch(arrow_batch(pa, schema, arrays), row_group_size=rows)
            total += rows
    return total
