"""The command line."""

import argparse
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SECTIONS = (
    "paced", "staged", "write", "tmpfs", "growth", "species", "frequent", "read", "analysis",
    "selection", "ids", "costs", "index", "planner", "order", "logs",
)
LAYOUTS = ("rows", "columns")
CACHES = ("warm", "cold")
RIVALS = ("sort", "hdf5", "adios2", "rocksdb", "duckdb")


@dataclass(frozen=True)
class Settings:
    sections: list[str]
    rivals: list[str]
    records: int
    ranks: int
    many_ranks: int
    many_steps: int
    repeats: int
    settle: int
    pace: int
    layouts: list[str]
    caches: list[str]
    logs: int
    log_runs: int
    trace: list[str]
    trace_options: list[str]
    option: list[str]
    output: Path
    disk: Path
    tmpfs: Path
    build: Path
    mpiexec: list[str]


def positive_count(text: str) -> int:
    match = re.fullmatch(r"(\d+)([KMG]?)", text.strip().upper())
    if not match or int(match[1]) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a count such as 5, 64K or 16M")
    return int(match[1]) << {"": 0, "K": 10, "M": 20, "G": 30}[match[2]]


def some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words = {word.strip() for word in text.lower().split(",")} - {"", "none"}
        if unknown := sorted(words - set(choices)):
            listed = ", ".join(choices)
            raise argparse.ArgumentTypeError(f"there is no '{unknown[0]}'; choose from {listed}")
        return [choice for choice in choices if choice in words]

    return parse


def parse_settings() -> Settings:
    parser = argparse.ArgumentParser(
        prog="bench.sh",
        description="Run Riffle and its rivals on the same records, and compare them.",
        epilog="Example: scripts/bench.sh --sections write,read --rivals duckdb --repeats 5",
    )
    add = parser.add_argument
    add("--sections", type=some_of(SECTIONS), default=list(SECTIONS), metavar="A,B",
        help=f"of {', '.join(SECTIONS)} (default: all)")
    add("--rivals", type=some_of(RIVALS), default=list(RIVALS), metavar="A,B",
        help=f"of {', '.join(RIVALS)}, or none (default: all that are installed)")
    add("--records", type=positive_count, default=16 << 20, metavar="N",
        help="synthetic records in a step (default: 16M)")
    add("--ranks", type=positive_count, default=2, metavar="N", help="MPI ranks (default: 2)")
    add("--many-ranks", type=positive_count, default=32, metavar="N",
        help="ranks for the untimed counts of the costs and index sections (default: 32)")
    add("--many-steps", type=positive_count, default=10_000, metavar="N",
        help="steps in the frequent section (default: 10000)")
    add("--repeats", type=positive_count, default=3, metavar="N", help="runs of each (default: 3)")
    add("--settle", type=int, default=300, metavar="MS",
        help="rest before each timed write (default: 300)")
    add("--pace", type=positive_count, default=100, metavar="MB",
        help="million bytes that a rank stores a second in paced and staged (default: 100)")
    add("--layouts", type=some_of(LAYOUTS), default=list(LAYOUTS), metavar="A,B",
        help="of rows and columns, in the planner section (default: both)")
    add("--caches", type=some_of(CACHES), default=list(CACHES), metavar="A,B",
        help="of warm and cold, in the planner section (default: both)")
    add("--logs", type=positive_count, default=128 << 10, metavar="N",
        help="logs of the step in the logs section (default: 128K)")
    add("--log-runs", type=positive_count, default=32, metavar="N",
        help="runs of records in each of those logs (default: 32)")
    add("--trace", nargs="+", default=[], metavar="INPUT",
        help="files that riffle-replay reads, in place of synthetic records")
    for name in ("step", "key", "id", "species", "schema"):
        add(f"--{name}", dest="trace_options", action="append", default=[], metavar=name.upper(),
            type=f"--{name}={{}}".format, help="with --trace, as for riffle-replay")
    add("-O", "--option", action="append", default=[], metavar="NAME=VALUE",
        help="an option of Riffle's writer")
    add("-o", "--output", type=Path, default=ROOT / "build-bench" / "results", metavar="DIR",
        help="for the report (default: build-bench/results)")
    add("--disk", type=Path, default=ROOT / "build-bench", metavar="DIR",
        help="a directory on the disk to measure (default: build-bench)")
    add("--tmpfs", type=Path, default=Path("/dev/shm"), metavar="DIR",
        help="a directory in memory (default: /dev/shm)")
    add("--build", type=Path, default=ROOT / "build-bench", metavar="DIR",
        help="the build tree with the programs (default: build-bench)")
    add("--mpiexec", type=shlex.split, default=["mpiexec"], metavar="COMMAND",
        help="the MPI launcher and its options (default: mpiexec)")
    settings = Settings(**vars(parser.parse_args()))
    if settings.trace_options and not settings.trace:
        parser.error("--step, --key, --id, --species and --schema need --trace")
    if not settings.sections:
        parser.error("--sections needs at least one section")
    if not settings.layouts or not settings.caches:
        parser.error("--layouts and --caches need at least one each")
    return settings
