"""The section on the step of a very large job. Every answer is checked by brute force."""

from collections.abc import Mapping
from pathlib import Path

from .costs import NARROW
from .programs import Programs, Sample, say, scratch
from .results import MIB, Section, ratio
from .selecting import BUDGET_MIB

MOST_SLOW_FILES = 4096
OPEN_US = 1000


def measure(
    programs: Programs, section: Section, path: Path, name: str, question: Mapping[str, object]
) -> Sample:
    say(f"  {name}")
    sample = programs.ask(path, **question, check="truth")[0]
    section.samples.append({**sample, "question": name})
    section.cases.append({
        "question": name,
        "way": sample["way"],
        "rows": sample["rows"],
        "seconds": sample["seconds"],
        "logs opened": sample["logs_opened"],
        "files opened": sample["files_opened"],
        "reads": sample["reads"],
        "peak MiB above idle": sample["peak_memory"] / MIB,
    })
    return sample


def ask_questions(programs: Programs, section: Section, path: Path) -> None:
    programs.store_logs(path, logs=programs.settings.logs, runs=programs.settings.log_runs)
    questions: dict[str, Mapping[str, object]] = {
        "count of a 1% band": {"ask": "count", **programs.band(path, "energy", 0.01)},
        "fetch of 0.01% by key": programs.band(path, "energy", NARROW),
        "fetch of 0.01% by ux": programs.band(path, "ux", NARROW),
        "fetch of 10% in key order": programs.band(path, "energy", 0.1),
        "track of 1,000 IDs": {"ask": "track", "ids": 1000},
        "count by uy, which has no index": {"ask": "count", "field": "uy", "low": 0, "high": 0.1},
    }
    for name, question in questions.items():
        peak = measure(programs, section, path, name, question)["peak_memory"] / MIB
        section.report(f"peak MiB above an idle reader, {name}", peak, f"≤ {BUDGET_MIB}")


def open_slowly(programs: Programs, section: Section, path: Path) -> None:
    files = min(programs.settings.logs, MOST_SLOW_FILES)
    programs.store_logs(path, logs=files, runs=programs.settings.log_runs, logs_per_file=1)
    question: dict[str, object] = {**programs.band(path, "energy", 0.1), "open_us": OPEN_US}
    name = f"fetch of 10% from {files:,} slow files"
    serial = measure(programs, section, path, f"{name}, threads=1", {**question, "threads": 1})
    parallel = measure(programs, section, path, name, question)
    value = ratio(serial["seconds"], parallel["seconds"])
    section.report(f"{name}: threads=1 ÷ the default", value, "≥ 4")


def read_many_logs(programs: Programs) -> Section:
    section = Section("logs", f"A step of {programs.settings.logs:,} logs")
    for part in (ask_questions, open_slowly):
        with scratch(programs.settings.disk) as directory:
            part(programs, section, directory / "logs.riffle")
    return section
