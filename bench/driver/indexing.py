"""The section on a further index: what it spares a reader, and what it costs. Nothing is timed."""

import json
from pathlib import Path

from .costs import NARROW, Stored
from .programs import Failure, Programs, scratch
from .results import Section

TIES: dict[str, list[str]] = {
    "ux as it is": [],
    "90% ties": ["--tie=ux", "--tie-percent=90"],
    "all ties": ["--tie=ux"],
}


def count_reads(programs: Programs, section: Section, step: Stored) -> None:
    def within(share: float) -> str:
        band = programs.band(step.path, "ux", share)
        return f"--where=ux >= {band['low']} and ux <= {band['high']}"

    questions = {
        "count of a 1% band": ["query", "--count", within(0.01)],
        "histogram of 100 bins": ["hist", "--field=ux", "--bins=100"],
        "median": ["quantile", "0.5", "--field=ux"],
        "top 100": ["top", "-n", "100", "--by=ux"],
        "fetch of 0.01%": ["query", within(NARROW)],
    }
    raw = step.facts["records"] * step.facts["record_size"]
    for name, (command, *arguments) in questions.items():
        answers, percents = [], []
        for plan in ("auto", "scan"):
            finished = programs.riffle(command, step.path, *arguments, f"--plan={plan}",
                                       "--explain")
            counters = json.loads(finished.stderr.splitlines()[-1])
            section.samples.append({"contender": plan, "question": name, **counters})
            answers.append(comparable(command, finished.stdout))
            percents.append(100 * counters["bytes_read"] / raw)
        if answers[0] != answers[1]:
            raise Failure(f"the {name} differs between plan=auto and plan=scan")
        section.cases.append({"question": name, "% read": percents[0], "by a scan": percents[1]})
        section.report(f"% of the raw bytes read, {name}", percents[0],
                       "≤ 2.5" if name.startswith("fetch") else "≤ 0.5")


def comparable(command: str, output: str) -> list[str]:
    """Records with equal keys come in any order, and any that tie may be the last of the top."""
    header, *rows = output.splitlines() or [""]
    if command != "top":
        return [header, *sorted(rows)]
    column = header.split(",").index("ux")
    last = rows[-1].split(",")[column]
    return sorted(last if row.split(",")[column] == last else row for row in rows)


def count_balance(programs: Programs, section: Section, directory: Path) -> None:
    ranks = programs.settings.many_ranks
    for name, flags in TIES.items():
        step = Stored(programs, directory, "pointer-ux", ranks=ranks, flags=[*flags, "--check"])
        balance = step.per_record("fullest_index_owner") * ranks
        section.report(f"{ranks} ranks, {name}: fullest owner ÷ mean", balance, "≤ 1.05")


def use_further_index(programs: Programs) -> Section:
    section = Section("index", "A further index of ux")
    if not programs.analysable:
        programs.skip("the further index: it needs the fields that the analyses need")
        return section
    with scratch(programs.settings.disk) as directory:
        step = Stored(programs, directory, "pointer-ux")
        section.report("bytes stored a record", step.per_record("index_stored_bytes"), "≤ 5")
        section.report("bytes shuffled a record", step.per_record("index_shuffled_bytes"), "≤ 5")
        count_reads(programs, section, step)
        count_balance(programs, section, directory)
    return section
