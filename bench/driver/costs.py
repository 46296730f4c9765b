"""The section that counts bytes, reads and memory. Nothing here is timed."""

import csv
import json
import statistics
from collections.abc import Sequence
from pathlib import Path

from .programs import Failure, Programs, Sample, scratch
from .results import MIB, Section, ratio

NARROW = 0.0001
PLACES = (0.1, 0.35, 0.6, 0.85, 0.9995)
HOT_RANGES = ((0.992, 0.993), (0.995, 0.9951), (0.999, 1))
IDS_SAMPLED = 100
UNPACKED = "compression=none"


class Stored:
    """A step, questioned through the riffle program, which starts cold each time."""

    def __init__(
        self, programs: Programs, directory: Path, contender: str, *options: str, ranks: int = 0,
        flags: Sequence[str] = (),
    ) -> None:
        self._programs = programs
        self.path = directory / f"{contender}.bench"
        flags = [*flags, *(f"--option={option}" for option in options)]
        self.facts = programs.store("write", directory, [contender], *flags, ranks=ranks)[0]

    def per_record(self, fact: str) -> float:
        return float(self.facts[fact] / self.facts["records"])

    def last_column(self, command: str, *arguments: object) -> list[str]:
        table = self._programs.riffle(command, self.path, *arguments).stdout.splitlines()
        return [row[-1] for row in csv.reader(table[1:])]

    def range_between(self, low: float, high: float) -> str:
        return "--range=" + ":".join(self.last_column("quantile", low, high))

    def narrow_ranges(self) -> list[str]:
        return [self.range_between(place, place + NARROW) for place in PLACES]

    def explain(self, command: str, *arguments: object) -> Sample:
        finished = self._programs.riffle(command, self.path, *arguments, "--explain")
        counters: Sample = json.loads(finished.stderr.splitlines()[-1])
        return counters

    def percent_read(self, command: str, *arguments: object) -> float:
        counters = self.explain(command, *arguments)
        return float(100 * counters["bytes_read"] / self.facts["stored_bytes"])


def count_placements(programs: Programs, section: Section, directory: Path) -> None:
    for name, most_extra in (("pointer", "≤ 6"), ("inline", "≤ 2")):
        step = Stored(programs, directory, name, UNPACKED)
        shuffled = step.per_record("shuffled_bytes")
        target = "≤ 2.5" if name == "pointer" else None
        section.report(f"{name}: bytes shuffled a record", shuffled, target)
        extra = 100 * (step.per_record("stored_bytes") / step.facts["record_size"] - 1)
        section.report(f"{name}: % stored above the raw records", extra, most_extra)
        read = max(step.percent_read("query", keys) for keys in step.narrow_ranges())
        section.report(f"{name}: % of the step read to fetch 0.01%, at worst", read, "< 0.5")
        if name == "pointer":
            count_analyses(programs, section, step, directory)


def count_analyses(programs: Programs, section: Section, step: Stored, directory: Path) -> None:
    for command in ("top -n 100", "quantile 0.5", "hist --bins 100"):
        read = step.percent_read(*command.split())
        section.report(f"% of the step read by {command}", read, "< 2")
    count_memory(programs, section, step, directory)


def count_memory(programs: Programs, section: Section, step: Stored, directory: Path) -> None:
    for what, command, output in (
        ("streaming the step in key order", "query", "rows.npy"),
        ("compacting the step", "compact", "sorted.riffle"),
    ):
        peak = programs.riffle(command, step.path, "-o", directory / output).peak_memory
        section.report(f"{step.path.stem}: peak MiB of {what}", peak / MIB, "< 256")


def count_id_index(programs: Programs, section: Section, directory: Path) -> None:
    step = Stored(programs, directory, "pointer-id")
    section.report("ID index: bytes stored a record", step.per_record("id_stored_bytes"), "≤ 4")
    section.report("ID index: bytes shuffled a record", step.per_record("id_shuffled_bytes"), "≤ 6")
    field = json.loads(programs.riffle("info", step.path, "--json").stdout)["id"]
    ids = step.last_column("query", step.range_between(0.5, 1), f"--fields={field}",
                           f"--limit={IDS_SAMPLED}")
    lookups = [step.explain("track", f"--ids={number}") for number in ids]
    if any(lookup["rows"] == 0 for lookup in lookups):
        raise Failure("riffle track did not find an ID that riffle query gave")
    blocks = statistics.fmean(lookup["data_blocks_read"] for lookup in lookups)
    section.report("one ID: data blocks read, on average", blocks, "≤ 1.2")
    read = statistics.fmean(lookup["bytes_read"] for lookup in lookups) / MIB
    section.report("one ID: MiB read in all, on average", read, "< 1")


def count_on_many_ranks(programs: Programs, section: Section, directory: Path) -> None:
    ranks = programs.settings.many_ranks
    names = ("pointer", "inline", "hybrid")
    steps = {name: Stored(programs, directory, name, ranks=ranks) for name in names}
    for name, step in steps.items():
        label = f"{name}, {ranks} ranks"
        balance = step.per_record("fullest_owner") * ranks
        section.report(f"{label}: fullest owner ÷ mean", balance, "≤ 1.05")
        if name != "hybrid":
            counts = [step.explain("query", keys, "--count") for keys in step.narrow_ranges()]
            logs = max(count["logs_opened"] for count in counts)
            section.report(f"{label}: logs opened to count 0.01%, at worst", logs, "≤ 4")

    hybrid, inline = steps["hybrid"], steps["inline"]
    label = f"hybrid, {ranks} ranks"
    shuffled = hybrid.per_record("shuffled_bytes")
    section.report(f"{label}: bytes shuffled a record", shuffled, "≤ 3.5")
    for low, high in HOT_RANGES:
        keys = inline.range_between(low, high)
        reads = [step.explain("query", keys)["reads"] for step in (hybrid, inline)]
        query = f"quantiles {low} to {high}"
        section.report(f"{label}: reads, {query}", reads[0])
        section.report(f"{label}: reads ÷ inline's, {query}", ratio(*reads), "≤ 1.5")
    columnar = Stored(programs, directory, "hybrid-columnar", ranks=ranks)
    keys = inline.range_between(0.999, 1)
    reads = [step.explain("query", keys)["reads"] for step in (columnar, hybrid)]
    section.report(f"{label}: reads of the top 0.1%, columns ÷ rows", ratio(*reads), "≤ 1.5")


def count_packing(programs: Programs, section: Section, directory: Path) -> None:
    synthetic = not programs.settings.trace
    names = ["pointer", "inline", "columnar", *(["weighted"] if programs.analysable else [])]
    for name in names:
        step = Stored(programs, directory, name)
        share = step.per_record("stored_bytes") / step.facts["record_size"]
        target = "≤ 0.81" if synthetic and name == "pointer" else None
        section.report(f"{name}: stored ÷ raw", share, target)
        shuffled = step.per_record("shuffled_bytes")
        section.report(f"{name}, packed: bytes shuffled a record", shuffled)
        if name == "columnar":
            count_memory(programs, section, step, directory)


def count_costs(programs: Programs) -> Section:
    section = Section("costs", "Bytes, reads and memory")
    for count in (count_packing, count_placements, count_id_index, count_on_many_ranks):
        if count is not count_id_index or programs.has_id:
            with scratch(programs.settings.disk) as directory:
                count(programs, section, directory)
    return section
