"""The section on selections across time, and on the memory of analyses. It is always synthetic."""

import json
from pathlib import Path

from .programs import Failure, Programs, scratch
from .results import MIB, Section

RECORD_SIZE = 64
BUDGET_MIB = 128
COLD = "ever(0, energy < 0.3)"
QUESTIONS = {
    "phase space": ["hist", "--field=x,ux", "--bins=256,128", "--weight=w"],
    "moments": ["stats", "--fields=x,y,z,ux,uy,uz", "--weight=w"],
    "median of an expression": ["quantile", "0.5", "--field=hypot(ux,uy)"],
    "weighted median of it": ["quantile", "0.5", "--field=hypot(ux,uy)", "--weight=w"],
    "top 1000 by it": ["top", "-n", "1000", "--by=hypot(ux,uy)"],
    "all that were cold": ["query", "--count", f"--where={COLD}"],
    "their phase space": ["hist", "--field=x,ux", "--bins=256,128", f"--where={COLD}"],
}


def write_two_steps(programs: Programs, path: Path, records: int, layout: str) -> None:
    """Under one seed, no hot particle would have been cold, and the hot ones would lie together."""
    for step in (0, 1):
        programs.replay("--synthetic=vpic", f"--records={records}", "--steps=2", f"--step={step}",
                        f"--seed={step + 1}", "--id=id", f"--layout={layout}", "--stall=inf",
                        "--if-exists=append", "-o", path)


def percent_read_cold_to_hot(programs: Programs, path: Path) -> float:
    hot = programs.riffle("quantile", path, "0.999", "--step=last").stdout.split(",")[-1].strip()
    finished = programs.riffle("query", path, "--step=last", f"--range={hot}:", f"--where={COLD}",
                               "--explain")
    counters = json.loads(finished.stderr.splitlines()[-1])
    if counters["rows"] == 0:
        raise Failure("no hot particle was cold, so there is nothing to measure; use more records")
    return float(100 * counters["bytes_read"] / (programs.settings.records * RECORD_SIZE))


def measure_questions(programs: Programs, section: Section, path: Path, size: str) -> None:
    for name, (command, *arguments) in QUESTIONS.items():
        finished = programs.riffle(command, path, *arguments, "--step=last", "--explain")
        section.report(f"{size}: peak MiB, {name}", finished.peak_memory / MIB, f"≤ {BUDGET_MIB}")
        seconds = json.loads(finished.stderr.splitlines()[-1])["seconds"]
        section.report(f"{size}: seconds, {name}", seconds)


def select_across_time(programs: Programs) -> Section:
    section = Section("selection", "Selections across time, and the memory of analyses")
    for layout, times, most in (("rows", 1, "< 20"), ("columns", 1, "< 8"), ("columns", 10, None)):
        with scratch(programs.settings.disk) as directory:
            path = directory / "two.riffle"
            write_two_steps(programs, path, times * programs.settings.records, layout)
            if most:
                read = percent_read_cold_to_hot(programs, path)
                section.report(f"{layout}: % read for the top 0.1% that were cold", read, most)
            if layout == "columns":
                measure_questions(programs, section, path, f"{times}×")
    return section
