"""The section that holds the planner's choice against both of the ways that it chooses between."""

from collections.abc import Mapping
from pathlib import Path

from .programs import Failure, Programs, say, scratch
from .results import MIB, Section

PLANS = ("auto", "index", "scan")
# Both are denser where the ways take about as long. 0% stands for one record.
PERCENTS = (0, 0.01, 0.1, 0.2, 0.5, 1, 3, 10, 100)
TRACKS = (1, 100, 1000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 10_000_000)
BUDGET_MS = 200  # of a plan in a case, for each repeat

Question = Mapping[str, object]


def questions_about(programs: Programs, path: Path) -> dict[str, Question]:
    questions: dict[str, Question] = {}
    for percent in PERCENTS:
        name = f"band of {percent:g}%" if percent else "band of one value"
        questions[name] = programs.band(path, "ux", percent / 100)
    for size in TRACKS:
        ids = min(size, programs.settings.records)
        questions[f"track of {ids:,}"] = {"ask": "track", "ids": ids}
    return questions


def fill_page_cache(path: Path) -> None:
    for file in filter(Path.is_file, path.rglob("*")):
        with file.open("rb") as stream:
            while stream.read(MIB):
                pass


def time_plans(
    programs: Programs, section: Section, path: Path, case: dict[str, str], question: Question
) -> float:
    """Returns the time of auto over that of the better of the others."""
    repeats = programs.settings.repeats
    samples = programs.ask(path, **question, cache=case["cache"], plans=",".join(PLANS),
                           repeats=repeats + 2, budget_ms=repeats * BUDGET_MS)
    rows = samples[0]["rows"]
    if rows == 0 or rows != question.get("ids", rows):
        raise Failure(f"the {case['question']} gave {rows} records")
    section.samples += [{**case, **sample} for sample in samples]
    best = {p: min(s["seconds"] for s in samples if s["contender"] == p) for p in PLANS}
    regret: float = best["auto"] / min(best["index"], best["scan"])
    section.cases.append({
        **case,
        "rows": rows,
        **{f"{plan}, ms": 1000 * seconds for plan, seconds in best.items()},
        "auto took": samples[0]["way"],
        "auto ÷ best": regret,
    })
    return regret


def compare_plans(programs: Programs) -> Section:
    settings = programs.settings
    section = Section("planner", "The planner's choice between an index and a scan")
    for layout in settings.layouts:
        with scratch(settings.disk) as directory:
            path = programs.store_synthetic(directory, "pointer-id", "index=ux", f"layout={layout}")
            questions = questions_about(programs, path)
            for cache in settings.caches:
                say(f"  {layout}, {cache}")
                if cache == "warm":
                    fill_page_cache(path)
                regrets: dict[str, list[float]] = {"band": [], "track": []}
                for name, question in questions.items():
                    case = {"layout": layout, "cache": cache, "question": name}
                    regret = time_plans(programs, section, path, case, question)
                    regrets[name.split()[0]].append(regret)
                for kind, values in regrets.items():
                    section.report(f"{layout}, {cache}, {kind}s: auto ÷ best, at worst",
                                   max(values), "≤ 1.3")
    return section
