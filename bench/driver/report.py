"""Writes the results as JSON and as Markdown."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from .results import Figure, Section, ratio


@dataclass
class Report:
    environment: dict[str, str]
    skipped: list[str]
    sections: list[Section]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([cell.replace("|", r"\|").replace("<", r"\<") for cell in line] for line in lines)
    return "\n".join("| " + " | ".join(line) + " |" for line in cells)


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def figure_table(figures: Iterable[Figure]) -> str:
    rows = ([f.name, number(f.value), f.target or "", f.verdict or ""] for f in figures)
    return table(["figure", "value", "target", "verdict"], rows)


def timing_table(section: Section) -> str:
    cases = list(dict.fromkeys(timing.case for timing in section.timings))
    header = ["case", "contender", "median ms", "least", "most", "runs"]
    header += [f"÷ {name}" for name in section.baselines]
    rows = [
        [t.case, t.contender, *(number(1000 * s) for s in (t.median, t.least, t.most)), str(t.runs)]
        + [number(ratio(t.median, section.median(name, t.case))) for name in section.baselines]
        for t in sorted(section.timings, key=lambda timing: cases.index(timing.case))
    ]
    first_column = 0 if any(cases) else 1
    return table(header[first_column:], (row[first_column:] for row in rows))


def case_table(section: Section) -> str:
    rows = ([v if isinstance(v, str) else number(v) for v in c.values()] for c in section.cases)
    return table(list(section.cases[0]), rows)


def targets(report: Report) -> str:
    """The verdict on every target, and what was skipped."""
    figures = [
        Figure(f"{section.name}: {f.name}", f.value, f.target, f.verdict)
        for section in report.sections
        for f in section.figures
        if f.target
    ]
    verdicts = [figure.verdict for figure in figures]
    tally = (f"{verdicts.count(word)} {word.lower()}" for word in ("met", "MISSED", "skipped"))
    skipped = (f"Skipped {what}." for what in report.skipped)
    return "\n\n".join([figure_table(figures), f"Targets: {', '.join(tally)}.", *skipped])


def write_report(report: Report, directory: Path, plots: Sequence[Path]) -> None:
    parts = ["# Benchmark results", "## Targets", targets(report)]
    for section in report.sections:
        parts.append(f"## {section.title}")
        parts += [f"![{section.title}]({plot.name})" for plot in plots if plot.stem == section.name]
        parts += [figure_table(section.figures)] if section.figures else []
        parts += [case_table(section)] if section.cases else []
        parts += [timing_table(section)] if section.timings else []
    parts += ["## Environment", table(["", ""], report.environment.items())]
    (directory / "results.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    (directory / "results.json").write_text(json.dumps(asdict(report), indent=1) + "\n")
