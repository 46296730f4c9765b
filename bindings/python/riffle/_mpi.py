"""Loads mpi4py and the writer's native module, which reading never needs."""

import functools
import importlib
from typing import Any

from ._errors import InvalidArgumentError, OutOfOrderError
from ._optional import optional


@functools.cache
def load() -> Any:
    """mpi4py's module `MPI`, once it is known to run on the same library as the writer."""
    try:
        mpi = optional("mpi4py.MPI", "writing")
    except RuntimeError as error:  # as from a wheel of mpi4py, which looks for MPI on import
        message = f"writing needs an MPI library that mpi4py can load ({error}); install one"
        raise ImportError(message, name="mpi4py") from error
    try:
        native = importlib.import_module("._native_writer", __package__)
    except ModuleNotFoundError as error:
        raise ImportError(
            "this riffle was built without MPI, so it can only read; install MPI with its headers "
            "(such as libopenmpi-dev), and then install riffle again"
        ) from error
    except ImportError as error:
        raise ImportError(
            f"riffle cannot load the MPI library that it was built with ({error}); make that "
            "library available, or install riffle again"
        ) from error

    # The handle differs between kinds of library, and between two copies of Open MPI. Of two
    # libraries that share it, only mpi4py's has been initialised.
    world = mpi.COMM_WORLD
    handle = world.handle if hasattr(world, "handle") else mpi._handleof(world)
    if handle != native.world_handle() or _is_running(mpi) != native.mpi_running():
        theirs = mpi.Get_library_version().partition("\n")[0].partition(",")[0].rstrip("\0")
        raise ImportError(
            f"mpi4py and riffle use different MPI libraries: mpi4py runs on "
            f"{' '.join(theirs.split())}, and riffle was built with {native.mpi_name()}; install "
            "one of them again, with the other's mpicc first on PATH"
        )
    return mpi


def _is_running(mpi: Any) -> bool:
    return bool(mpi.Is_initialized() and not mpi.Is_finalized())


def communicator(comm: Any) -> Any:
    """The communicator that `create` was given, or the world."""
    mpi = load()
    if not _is_running(mpi):
        raise OutOfOrderError("a writer can be created only between MPI.Init and MPI.Finalize")
    if comm is None:
        return mpi.COMM_WORLD
    if not isinstance(comm, mpi.Comm):
        raise TypeError(f"comm must be a communicator of mpi4py, not {comm!r}")
    if comm == mpi.COMM_NULL:
        raise InvalidArgumentError("comm is MPI.COMM_NULL")
    return comm
