"""Writing a dataset from the ranks of an mpi4py program."""

from __future__ import annotations

import atexit
import functools
import math
import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from types import TracebackType
from typing import TYPE_CHECKING, Any

from . import _arguments as arguments
from . import _mpi, _records, _write_arguments
from ._dataset_base import AnyPath
from ._errors import Error, InvalidArgumentError, OutOfOrderError, RankError
from ._results import Field, to_values
from ._write_arguments import Attributes, Schema

if TYPE_CHECKING:
    from . import _native_writer

# The writers that may still be open, oldest first.
_writers: list[Writer] = []


def create(
    path: AnyPath,
    fields: Schema,
    *,
    key: str | None = None,
    id: str | None = None,
    comm: Any = None,
    units: Mapping[str, str] | None = None,
    attributes: Attributes = None,
    asynchronous: bool = False,
    abort_after: float = 60.0,
    **options: Any,
) -> Writer:
    """Collective. Opens a dataset for writing, on the ranks of `comm` or else of the world.

    `fields` maps names to NumPy types, or is a structured dtype. `key` is the field to sort by, and
    `id` the one to index for tracks. `options` are the writer's, such as `if_exists="append"`.
    `asynchronous` is the default of `Writer.step`. A rank with an exception waits `abort_after`
    seconds for its peers to reach a call of Riffle's, and then aborts the job.
    """
    writer = Writer(_mpi.communicator(comm))
    writer._open(
        path, fields, units, attributes, asynchronous, abort_after, dict(options, key=key, id=id)
    )
    return writer


class Writer:
    """A dataset open for writing, from `riffle.create`. Leaving a `with` block closes it."""

    def __init__(self, comm: Any) -> None:
        self._comm_handle: int = comm.py2f()
        self._rank: int = comm.Get_rank()
        self._path = ""
        self._fields: list[Field] = []
        self._asynchronous = False
        self._abort_after = math.inf
        self._opened: list[_native_writer.Writer] = []
        # What was being handled when the writer opened or a step began, and so stops no rank.
        self._survived = sys.exc_info()[1]

    def _open(
        self,
        path: AnyPath,
        fields: Schema,
        units: Mapping[str, str] | None,
        attributes: Attributes,
        asynchronous: bool,
        abort_after: float,
        options: Mapping[str, Any],
    ) -> None:
        from . import _native_writer

        try:
            _close_at_the_end()
            _writers[:] = [writer for writer in _writers if not writer.closed] + [self]
            self._path = os.fsdecode(path)
            self._fields = _write_arguments.schema(fields, units)
            self._asynchronous = bool(asynchronous)
            self._abort_after = arguments.real("abort_after", abort_after)
            if not self._abort_after > 0:
                raise InvalidArgumentError(f"abort_after must be above 0, not {abort_after}")
            if "\0" in self._path:
                raise InvalidArgumentError(f"path holds a NUL character: {path!r}")
            request = (
                os.fsencode(self._path),
                _write_arguments.field_entries(self._fields),
                _write_arguments.option_texts(options),
                _write_arguments.attribute_entries(attributes),
            )
        except BaseException as error:
            self._abort_after = math.inf
            self._call(
                lambda cause: _native_writer.open(self._comm_handle, b"", [], {}, [], cause, []),
                error,
            )
            raise
        self._call(
            lambda cause: _native_writer.open(self._comm_handle, *request, cause, self._opened)
        )

    def step(
        self,
        step: int,
        time: float | None = None,
        *,
        attributes: Attributes = None,
        asynchronous: bool | None = None,
    ) -> Step:
        """A step, for a `with` block that all ranks enter. `time` defaults to the step's number.

        Leaving the block commits the step; if `asynchronous`, that goes on in the background.
        An exception on any rank discards it on all.
        """
        waits = not (self._asynchronous if asynchronous is None else asynchronous)
        return Step(self, step, time, attributes, waits)

    def wait(self) -> None:
        """Collective, between steps. Returns once all steps that have ended are durable."""
        self._handle.wait()

    def set_attributes(self, attributes: Mapping[str, Any]) -> None:
        """Adds to the dataset's attributes, with the next commit or on closing. Rank 0's hold."""
        self._handle.set_dataset_attributes(_write_arguments.attribute_entries(attributes))

    def close(self) -> None:
        """Collective. Waits for all steps, and releases the dataset. Closing again does nothing."""
        self._close(self._current_error())

    @property
    def closed(self) -> bool:
        """Whether the writer has been closed, by this rank or because another has failed."""
        return not (self._opened and self._handle.is_open())

    @property
    def path(self) -> str:
        """The path, as this rank gave it."""
        return self._path

    @property
    def fields(self) -> dict[str, Field]:
        """The fields of a record, in order, by name."""
        return {field.name: field for field in self._fields}

    def __enter__(self) -> Writer:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._close(error)

    def __repr__(self) -> str:
        return f"<riffle.Writer {self._path!r} {'closed' if self.closed else 'open'}>"

    @property
    def _handle(self) -> _native_writer.Writer:
        return self._opened[0]

    def _current_error(self) -> BaseException | None:
        error = sys.exc_info()[1]
        return None if error is self._survived else error

    def _close(self, error: BaseException | None) -> None:
        self._survived = None
        is_success = isinstance(error, SystemExit) and not error.code
        if not self.closed:
            self._call(self._handle.close, None if is_success else error)

    def _call(
        self,
        collective: Callable[[_native_writer.Cause], None],
        error: BaseException | None = None,
    ) -> RankError | None:
        """Makes a collective call, which this rank's `error` turns into a failure on all ranks.

        The peers raise a RankError. This rank returns it, so that its own exception can go on.
        """
        from . import _native_writer

        if error is None:
            collective(_native_writer.Cause(b"", math.inf))
            return None
        message = _describe(error, self._rank).encode(errors="backslashreplace")
        try:
            collective(_native_writer.Cause(message.replace(b"\0", b" "), self._abort_after))
        except RankError as agreed:
            return agreed
        except _native_writer.PeersAbsent:
            self._abort(error)
        return None

    def _abort(self, error: BaseException) -> None:
        try:
            traceback.print_exception(error)
            print(
                f"riffle: {_describe(error, self._rank)}; the other ranks did not reach a call on "
                f"{self._path} within abort_after={self._abort_after:g} seconds, so the job is "
                "aborted",
                file=sys.stderr,
                flush=True,
            )
            sys.stdout.flush()
        finally:
            _mpi.load().COMM_WORLD.Abort(1)


class Step:
    """The output of one step, from `Writer.step`.

    Once it has ended, `info` is on rank 0 what `Dataset.step_info` will give. Elsewhere it is None.
    """

    def __init__(
        self, writer: Writer, step: int, time: float | None, attributes: Attributes, waits: bool
    ) -> None:
        self.info: dict[str, Any] | None = None
        self._writer = writer
        self._request = (step, time, attributes)
        self._waits = waits
        self._is_open = False
        self._failure: BaseException | None = None
        self._appending = threading.RLock()

    def append(self, records: Any = None, /, **columns: Any) -> None:
        """Local. Adds records: a dict of arrays, a structured array or a DataFrame.

        Keywords give further fields. A single value stands for a constant. Arrays of the field's
        type are read where they are, and may be reused on return. If it raises, the step is lost.
        """
        with self._appending:
            self._opened()
            try:
                for arrays in _records.pieces(self._writer._fields, records, columns):
                    # Another thread's exception may have ended the step meanwhile.
                    self._opened().append(arrays, len(arrays[0]))
            except BaseException as error:
                if self._failure is None:
                    self._failure = error
                raise

    def set_attributes(self, attributes: Mapping[str, Any]) -> None:
        """Adds to the step's attributes. Rank 0's hold."""
        self._opened().set_step_attributes(_write_arguments.attribute_entries(attributes))

    def __enter__(self) -> Step:
        from . import _native_writer

        writer, handle = self._writer, self._writer._handle
        step, time, attributes = self._request
        try:
            number = arguments.step_number(step)
            seconds = arguments.real("time", number if time is None else time)
            entries = _write_arguments.attribute_entries(attributes)
            _native_writer.check_attributes(entries)
        except BaseException as error:
            writer._call(functools.partial(handle.begin_step, 0, 0.0), error)
            raise
        had_step = handle.has_step()
        try:
            writer._call(functools.partial(handle.begin_step, number, seconds))
            handle.set_step_attributes(entries)
            writer._survived = sys.exc_info()[1]
            self.info, self._failure, self._is_open = None, None, True
        except BaseException as error:
            # An interrupt may have come after the step began.
            if handle.has_step() and not had_step:
                self._end(error)
            raise
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if error is None:
            with self._appending:  # An append on another thread belongs to this step, whole.
                self._is_open = False
        failure, self._failure = self._failure, None
        if error is not None and not self._writer._handle.has_step():
            self._is_open = False
            return  # The step has been discarded already, and `error` may well say why.
        agreed = self._end(error if error is not None else failure)
        if error is not None:
            # Only Python 3.11 and later have notes.
            if agreed and not isinstance(error, RankError) and hasattr(error, "add_note"):
                error.add_note(f"riffle: {agreed}")
        elif agreed:
            raise agreed from failure
        elif self._writer._rank == 0:
            self.info = to_values(self._writer._handle.step_info(), ("owner_records", "cuts"))

    def _end(self, error: BaseException | None) -> RankError | None:
        self._is_open = False
        return self._writer._call(
            functools.partial(self._writer._handle.end_step, self._waits), error
        )

    def _opened(self) -> _native_writer.Writer:
        if not self._is_open:
            raise OutOfOrderError(
                f"step {self._request[0]} is not open; use it in `with writer.step(...) as step`"
            )
        return self._writer._handle


def _describe(error: BaseException, rank: int) -> str:
    if isinstance(error, RankError):
        return str(error) or f"rank {rank} raised RankError"
    try:
        text = str(error)
    except Exception:
        text = ""
    return f"rank {rank} raised {type(error).__name__}{': ' if text else ''}{text}"


@functools.cache
def _close_at_the_end() -> None:
    """Has the writers that are left open closed at exit, or by `MPI.Finalize` if that is sooner."""
    process = os.getpid()

    def close_all(*_: object) -> None:
        if os.getpid() != process:
            return
        uncaught = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
        while _writers:
            writer = _writers.pop()
            try:
                writer._close(writer._current_error() or uncaught)
            except Error as error:
                print(f"riffle: closing {writer.path} failed: {error}", file=sys.stderr, flush=True)

    atexit.register(close_all)
    # MPI_Finalize begins by deleting the attributes of this communicator.
    mpi = _mpi.load()
    mpi.COMM_SELF.Set_attr(mpi.Comm.Create_keyval(delete_fn=close_all), None)
