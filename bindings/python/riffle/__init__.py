"""Reads Riffle datasets into NumPy arrays.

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
    DatasetNotFoundError,
    Error,
    InvalidArgumentError,
    NewerFormatError,
    NotFoundError,
    OutOfMemoryError,
    StaleError,
    StorageError,
)
from ._histogram import Grid, Histogram
from ._results import Columns, Field
from ._scan import Scan
from ._stats import Stats
from ._tracks import Tracks

__version__: str = _native.version()

__all__ = [
    "Columns",
    "DamageWarning",
    "DamagedError",
    "Dataset",
    "DatasetNotFoundError",
    "Error",
    "Field",
    "Grid",
    "Histogram",
    "InvalidArgumentError",
    "NewerFormatError",
    "NotFoundError",
    "OutOfMemoryError",
    "Scan",
    "StaleError",
    "Stats",
    "StorageError",
    "StoredShard",
    "Tracks",
    "open",
]

# Tracebacks and pickles then carry the public names, not those of the private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
