"""An exception for each status that reading or writing can end with."""

import warnings
from typing import Any


class Error(Exception):
    """Any failure that Riffle reports. `status` is its code in the C API."""

    status: int = 15


class InvalidArgumentError(Error, ValueError):
    """A wrong option, range, field or expression."""

    status = 1


class NotFoundError(Error, LookupError):
    """No such dataset or step."""

    status = 2


class DatasetNotFoundError(NotFoundError, FileNotFoundError):
    """There is no dataset at the path."""


class DatasetExistsError(Error, FileExistsError):
    """The path is taken, and `if_exists` does not allow that."""

    status = 3


class StorageError(Error, OSError):
    """The file system reported a failure."""

    status = 4


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""

    status = 6


class DamagedError(Error):
    """A file is missing, cut off or fails its checksum."""

    status = 7


class NewerFormatError(Error):
    """The dataset needs a later version of Riffle."""

    status = 8


class StaleError(Error):
    """The step was replaced or dropped: call `Dataset.refresh` and ask again."""

    status = 9


class OutOfOrderError(Error):
    """The call does not fit the writer's state: a step is open, or none is, or it is closed."""

    status = 10


class MismatchError(Error):
    """The ranks, or a writer and its dataset, disagree."""

    status = 11


class DisplacedError(Error):
    """Another job has taken the dataset over."""

    status = 12


class MPIError(Error):
    """MPI reported a failure. The writer can only be closed."""

    status = 13


class RankError(Error):
    """One of a writer's ranks has raised an exception. The message names both."""

    status = 14


class DamageWarning(UserWarning):
    """A query with `skip_damaged=True` left something out."""


_KINDS = {kind.status: kind for kind in Error.__subclasses__()}
_KINDS[5] = StorageError  # no space


def error_for(status: int, message: bytes) -> Error:
    """What the native module raises for a status."""
    error = _KINDS.get(status, Error)(message.decode(errors="backslashreplace"))
    error.status = status
    return error


def warn_of_damage(stats: dict[str, Any], stacklevel: int = 3) -> None:
    if stats["damaged_parts"]:
        message = f"up to {stats['lost_records']} records are lost to damage:\n{stats['damage']}"
        warnings.warn(message.rstrip(), DamageWarning, stacklevel=stacklevel)
