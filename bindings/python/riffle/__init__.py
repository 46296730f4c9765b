"""Reads Riffle datasets into NumPy arrays, and writes them with `create`.

    with riffle.open("run.riffle") as dataset:
        hottest = dataset.top(100, step="last")
        paths = pandas.DataFrame(dataset.track(hottest["id"]))
"""

from . import _native
from ._arguments import StoredShard
from ._dataset import Dataset, open
from ._errors import (
    DamagedError,
    DamageWarning,
    DatasetExistsError,
    DatasetNotFoundError,
    DisplacedError,
    Error,
    InvalidArgumentError,
    MismatchError,
    MPIError,
    NewerFormatError,
    NotFoundError,
    OutOfMemoryError,
    OutOfOrderError,
    RankError,
    StaleError,
    StorageError,
)
from ._histogram import Grid, Histogram
from ._results import Columns, Field
from ._scan import Scan
from ._stats import Stats
from ._tracks import Tracks
from ._writer import Step, Writer, create

__version__: str = _native.version()

__all__ = [
    "Columns",
    "DamageWarning",
    "DamagedError",
    "Dataset",
    "DatasetExistsError",
    "DatasetNotFoundError",
    "DisplacedError",
    "Error",
    "Field",
    "Grid",
    "Histogram",
    "InvalidArgumentError",
    "MPIError",
    "MismatchError",
    "NewerFormatError",
    "NotFoundError",
    "OutOfMemoryError",
    "OutOfOrderError",
    "RankError",
    "Scan",
    "StaleError",
    "Stats",
    "Step",
    "StorageError",
    "StoredShard",
    "Tracks",
    "Writer",
    "create",
    "open",
]

# Tracebacks and pickles then carry the public names, not those of the private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
