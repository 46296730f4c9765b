"""What an open dataset is and holds, and how a query on it is narrowed."""

import builtins
import os
import re
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments as arguments
from . import _native
from ._arguments import Definitions, Fields, Range, Shard, Steps
from ._errors import DatasetNotFoundError, InvalidArgumentError, NotFoundError
from ._results import Field, to_fields, to_values

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class DatasetBase:
    """All of `Dataset` but its questions."""

    def __init__(self, path: AnyPath, **options: int | str | None) -> None:
        """The same as `riffle.open`."""
        name = os.fsdecode(path)
        self._path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
        self._options = options
        if "\0" in self._path:
            raise InvalidArgumentError(f"path holds a NUL character: {path!r}")
        texts = {
            name: arguments.text(name, str(value))
            for name, value in options.items()
            if value is not None
        }
        self._handle: _native.Dataset | None = None
        try:
            self._handle = _native.Dataset(os.fsencode(self._path), texts)
        except NotFoundError as error:
            raise DatasetNotFoundError(*error.args) from None

    def close(self) -> None:
        """Releases the dataset, once the queries that are still running have ended."""
        self._handle = None

    def refresh(self) -> None:
        """Shows later queries the steps committed, replaced or dropped since it was opened."""
        self._opened().refresh()

    def __repr__(self) -> str:
        state = "closed" if self.closed else f"key={self.key!r} steps={len(self.steps)}"
        return f"<riffle.Dataset {self._path!r} {state}>"

    @property
    def path(self) -> str:
        """The absolute path."""
        return self._path

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._handle is None

    @property
    def key(self) -> str:
        """The name of the field that records are sorted by."""
        return str(self.info()["key"])

    @property
    def id(self) -> str | None:
        """The name of the field that `track` looks up, if there is one."""
        name: str | None = self.info()["id"]
        return name

    @property
    def fields(self) -> dict[str, Field]:
        """The fields of a record, in order, by name."""
        return {field.name: field for field in to_fields(self._opened().fields())}

    @property
    def steps(self) -> npt.NDArray[np.int64]:
        """The step numbers, ascending."""
        return np.asarray(self.info()["steps"], np.int64)

    @property
    def times(self) -> npt.NDArray[np.float64]:
        """The time of each of `steps`."""
        return np.asarray(self.info()["times"], np.float64)

    @property
    def attributes(self) -> dict[str, Any]:
        """The dataset's attributes: texts, numbers and arrays."""
        return to_values(self._opened().attributes())

    def info(self) -> dict[str, Any]:
        """format_version, key and id, and for each step: steps, times and records."""
        values = to_values(self._opened().info(), arrays=("steps", "times", "records"))
        values.setdefault("id", None)
        return values

    def step_info(self, step: int | str) -> dict[str, Any]:
        """How a step, or "last", was written: records, key_min, owner_records, cuts and more."""
        entries = self._opened().step_info(self._one_step(step))
        return to_values(entries, arrays=("owner_records", "cuts"))

    def step_attributes(self, step: int | str) -> dict[str, Any]:
        """The attributes of a step, or of "last"."""
        return to_values(self._opened().step_attributes(self._one_step(step)))

    def _opened(self) -> _native.Dataset:
        handle = self._handle
        if handle is None:
            raise InvalidArgumentError(f"{self._path} is closed; open it again")
        return handle

    def _one_step(self, step: int | str) -> int:
        if step != "last":
            return arguments.step_number(step)
        steps = self.steps
        if steps.size == 0:
            raise NotFoundError(f"{self._path} has no steps yet")
        return int(steps[-1])

    def _has_signed_ids(self) -> bool:
        return self.id is not None and self.fields[self.id].dtype.kind == "i"

    def _refuse_joined(self, fields: object) -> None:
        """Refuses several fields in one text, as the command line takes them."""
        if not isinstance(fields, str) or "," not in fields:
            return
        if any(re.search(r"[,()]", name) for name in self.fields):
            return  # The comma may be a name's, which only the library can tell.
        for comma in re.finditer(",", fields):
            before = fields[: comma.start()]
            if before.count("(") == before.count(")"):
                raise InvalidArgumentError(
                    f"{fields!r} is not one field or expression; pass several as a list, as in "
                    f"[{before.strip()!r}, ...]"
                )

    def _select(
        self,
        step: Steps,
        range: Range,
        where: str | None,
        define: Definitions,
        sample: float | None,
        seed: int,
        skip_damaged: bool,
        *,
        fields: Fields = None,
        limit: int | None = None,
        unordered: bool = False,
        shard: Shard = None,
    ) -> _native.Query:
        query = _native.Query(self._opened())
        query.skip_damaged(bool(skip_damaged))
        query.unordered(bool(unordered))
        for name, expression in arguments.definitions(define):
            query.define(name, expression)
        if sample is not None:
            query.sample(arguments.real("sample", sample), arguments.integer("seed", seed))
        if isinstance(step, builtins.range):
            # One more than there are steps is enough to fail, however long the range is.
            step = step[: len(self.steps) + 1]
        if step is not None:
            query.steps(arguments.steps_text(step))
        if range is not None:
            query.range(arguments.range_text("range", range))
        if where is not None:
            query.where(arguments.text("where", where))
        if fields is not None:
            self._refuse_joined(fields)
            query.fields(arguments.field_names(fields))
        if limit is not None:
            query.limit(arguments.integer("limit", limit))
        if shard is not None:
            index, count = arguments.pair("shard", shard, "(index, count)")
            divide = query.stored_shard if isinstance(shard, arguments.StoredShard) else query.shard
            divide(arguments.integer("shard", index), arguments.integer("shard", count))
        return query
