"""What a section finds: timings, and figures with their targets."""

import operator
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from .programs import Sample

MIB = 1 << 20
RELATIONS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge}


@dataclass(frozen=True)
class Timing:
    """One contender's runs of one case, in seconds."""

    contender: str
    case: str
    runs: int
    median: float
    least: float
    most: float


@dataclass(frozen=True)
class Figure:
    name: str
    value: float | None  # None if a contender was skipped
    target: str | None
    verdict: str | None


@dataclass
class Section:
    name: str
    title: str
    samples: list[Sample] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    # Timings are also shown over those of these contenders, in the same case.
    baselines: list[str] = field(default_factory=list)
    # The rows of a table, for a section that finds several things about each case.
    cases: list[dict[str, str | float]] = field(default_factory=list)

    def record(self, samples: Iterable[Sample], case: str = "") -> None:
        """Keeps timed samples. `case` is a format for their members."""
        self.samples += [{**sample, "case": case.format(**sample)} for sample in samples]
        runs = defaultdict(list)
        for sample in self.samples:
            runs[sample["contender"], sample["case"]].append(sample["seconds"])
        self.timings = [
            Timing(*key, len(times), statistics.median(times), min(times), max(times))
            for key, times in runs.items()
        ]

    def median(self, contender: str, case: str = "") -> float | None:
        found = (t.median for t in self.timings if (t.contender, t.case) == (contender, case))
        return next(found, None)

    def best(self, contenders: Iterable[str], case: str = "") -> float | None:
        medians = (self.median(contender, case) for contender in contenders)
        return min((median for median in medians if median is not None), default=None)

    def report(self, name: str, value: float | None, target: str | None = None) -> None:
        """`target` is such as "≤ 1.15"."""
        verdict = None
        if target is not None:
            relation, limit = target.split()
            if value is None:
                verdict = "skipped"
            else:
                verdict = "met" if RELATIONS[relation](value, float(limit)) else "MISSED"
        if value is not None or target is not None:
            self.figures.append(Figure(name, value, target, verdict))


def ratio(over: float | None, under: float | None) -> float | None:
    return over / under if over is not None and under else None
