"""Starts the benchmark programs, all on the same records, and collects what they print."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .settings import Settings

Sample = dict[str, Any]


class Failure(Exception):
    """The benchmark cannot go on."""


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    peak_memory: int

    def samples(self) -> list[Sample]:
        return [json.loads(line) for line in self.stdout.splitlines() if line.startswith("{")]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*arguments: object, temporary: Path | None = None) -> Finished:
    command = [str(argument) for argument in arguments]
    # Riffle's writer would take these over the options that the report states.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("RIFFLE_")}
    if temporary:
        environment["TMPDIR"] = str(temporary)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=environment
            )
        except OSError as error:
            raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
        with process:
            try:
                _, status, usage = os.wait4(process.pid, 0)
            except BaseException:
                process.terminate()
                raise
            process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        finished = Finished(out.read(), err.read(), usage.ru_maxrss * 1024)
    if process.returncode != 0:
        raise Failure(f"{shlex.join(command)} failed:\n{finished.stderr.strip()}")
    return finished


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A new directory, which is deleted afterwards."""
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="riffle-bench-", dir=parent) as directory:
        yield Path(directory)


class Programs:
    def __init__(self, settings: Settings, directory: Path) -> None:
        """`directory` holds a given trace once it is converted."""
        self.settings = settings
        self.skipped: list[str] = []
        self.has_id = True
        self.analysable = True
        self._records = ["--records", str(settings.records)]
        if not self._path("write").exists():
            raise Failure(f"{self._path('write')} is missing; scripts/bench.sh builds it")
        if settings.trace:
            file = directory / "step.trace"
            converted = run(
                self._path("trace"), *settings.trace, *settings.trace_options, "-o", file
            )
            self.has_id = bool(converted.samples()[0]["has_id"])
            self.analysable = bool(converted.samples()[0]["analysable"])
            self._records = ["--trace", str(file)]
        if not self.has_id:
            self.skip("the ID index: the trace has no id; choose one with --id")

    def skip(self, what: str) -> None:
        if what not in self.skipped:
            self.skipped.append(what)
            say(f"  skipping {what}")

    def has_rival(self, rival: str, program: str) -> bool:
        if rival not in self.settings.rivals:
            return False
        if not self._path(program).exists():
            self.skip(f"{rival}: it was not installed when the benchmarks were built")
        return self._path(program).exists()

    def write(
        self, program: str, directory: Path, contenders: Sequence[str], *flags: str, ranks: int = 0
    ) -> list[Sample]:
        command = self._command(program, directory, contenders)
        return self._run_writer(ranks, *command, f"--settle={self.settings.settle}", flags=flags)

    def write_steps(
        self, directory: Path, contenders: Sequence[str], *flags: str, ranks: int
    ) -> list[Sample]:
        """Many small steps of synthetic records, even if a trace was given."""
        command = [self._path("frequent"), "-d", directory, "-c", ",".join(contenders)]
        return self._run_writer(ranks, *command, flags=flags)

    def store(
        self, program: str, directory: Path, contenders: Sequence[str], *flags: str, ranks: int = 0
    ) -> list[Sample]:
        """Writes the step untimed, to be read."""
        flags = ("--keep", "--no-warm-up", "--option=stall=inf", *flags)
        return self.write(program, directory, contenders, *flags, ranks=ranks)

    def read(
        self, program: str, directory: Path, contenders: Sequence[str], *flags: str
    ) -> list[Sample]:
        return run(*self._command(program, directory, contenders), *flags).samples()

    def store_synthetic(self, directory: Path, contender: str, *options: str) -> Path:
        """Writes synthetic records, even if a trace was given."""
        synthetic = Programs(replace(self.settings, trace=[]), directory)
        synthetic.store("write", directory, [contender], *(f"--option={o}" for o in options))
        return directory / f"{contender}.bench"

    def store_logs(self, dataset: Path, **arguments: object) -> Sample:
        return self._run_plain("logs", dataset, arguments)[0]

    def ask(self, dataset: Path, **arguments: object) -> list[Sample]:
        return self._run_plain("ask", dataset, arguments)

    def band(self, dataset: Path, field: str, share: float) -> dict[str, str]:
        """About this share of the records, at least one, around the median of a field."""
        places = (0.5 - share / 2, 0.5 + share / 2)
        rows = self.riffle("quantile", dataset, *places, f"--field={field}").stdout.splitlines()
        return {"field": field, "low": rows[1].split(",")[-1], "high": rows[-1].split(",")[-1]}

    def riffle(self, *arguments: object) -> Finished:
        return run(self.settings.build / "bin" / "riffle", *arguments)

    def replay(self, *arguments: object) -> Finished:
        launcher = [*self.settings.mpiexec, "-n", self.settings.ranks]
        return run(*launcher, self.settings.build / "bin" / "riffle-replay", *arguments)

    def _run_writer(self, ranks: int, *command: object, flags: Sequence[str]) -> list[Sample]:
        """The flags come last, so that they override the user's options."""
        launcher = [*self.settings.mpiexec, "-n", ranks or self.settings.ranks]
        options = [f"--option={option}" for option in self.settings.option]
        return run(*launcher, *command, *options, *flags).samples()

    def _run_plain(self, program: str, dataset: Path, arguments: dict[str, object]) -> list[Sample]:
        """Temporary files go beside the dataset, since the usual place for them may be memory."""
        words = [f"dataset={dataset}", *(f"{name}={value}" for name, value in arguments.items())]
        return run(self._path(program), *words, temporary=dataset.parent).samples()

    def _path(self, program: str) -> Path:
        return self.settings.build / "bin" / f"riffle-bench-{program}"

    def _command(self, program: str, directory: Path, contenders: Sequence[str]) -> list[object]:
        return [self._path(program), "-d", directory, "-c", ",".join(contenders), *self._records]
