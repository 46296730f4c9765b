"""The sections that time writing."""

import statistics

from .programs import Programs, say, scratch
from .results import MIB, Section, ratio

RAW_DUMPS = ["raw-plain", "raw-writeback", "raw-direct"]
RIVAL_WRITERS = {
    "sort": ("write", ["dump-then-sort"]),
    "hdf5": ("write-hdf5", ["hdf5"]),
    "adios2": ("write-adios2", ["adios2", "adios2-direct"]),
    "rocksdb": ("write-rocksdb", ["rocksdb"]),
}
GROWTH = 10
DEFAULT_BUDGET_MIB = 64

Turns = list[tuple[str, list[str]]]


def placements(programs: Programs) -> list[str]:
    return ["pointer", *(["pointer-id"] if programs.has_id else []), "inline", "hybrid"]


def own_writers(programs: Programs) -> list[str]:
    return [name + form for form in ("", "-columns") for name in placements(programs)]


def rotated(names: list[str], repeat: int, repeats: int) -> list[str]:
    """Each repeat starts elsewhere, so that no contender is always the first."""
    start = repeat * len(names) // repeats
    return names[start:] + names[:start]


def take_turns(
    programs: Programs, section: Section, turns: Turns, *flags: str, in_memory: bool, case: str = ""
) -> None:
    settings = programs.settings
    with scratch(settings.tmpfs if in_memory else settings.disk) as directory:
        for repeat in range(settings.repeats):
            say(f"  repeat {repeat + 1} of {settings.repeats}")
            check = ["--check"] if repeat == 0 else []
            for program, names in turns:
                in_order = rotated(names, repeat, settings.repeats)
                section.record(programs.write(program, directory, in_order, *check, *flags), case)
    unrouted = sum(sample.get("unrouted_records", 0) for sample in section.samples)
    section.report("records left unrouted, in all runs", unrouted, "≤ 0")


def write_paced(programs: Programs) -> Section:
    """On tmpfs, so that the pace is all there is of a disk. Direct I/O would escape it."""
    pace = programs.settings.pace
    section = Section("paced", f"Writing a step at {pace} MB/s a rank", baselines=["raw-plain"])
    dumps, writers = RAW_DUMPS[:2], [*placements(programs), "columnar"]
    writers += ["pointer-ux"] if programs.analysable else []
    rivals = [("hdf5", "write-hdf5"), ("adios2", "write-adios2")]
    rivals = [(name, program) for name, program in rivals if programs.has_rival(name, program)]
    turns = [("write", dumps + writers), *((program, [name]) for name, program in rivals)]
    take_turns(programs, section, turns, f"--pace={pace}", "--option=io=buffered", in_memory=True)
    targets = {"pointer": "≤ 0.85", "pointer-id": "≤ 0.92", "pointer-ux": "≤ 1"}
    for name in writers + [name for name, _ in rivals]:
        value = ratio(section.median(name), section.best(dumps))
        section.report(f"{name} ÷ best raw dump", value, targets.get(name))
    return section


def write_staged(programs: Programs) -> Section:
    """Paced as above, with a stage beside it that is not."""
    pace = programs.settings.pace
    title = f"Writing a step in the background at {pace} MB/s a rank"
    section = Section("staged", title, baselines=["raw-plain"])
    dumps = RAW_DUMPS[:2]
    limits = {"staged": "≥ 8", **({"staged-id": "≥ 6"} if programs.has_id else {})}
    targets = {name + form: limit for form in ("", "-columns") for name, limit in limits.items()}
    turns = [("write", [*dumps, *targets, "async"])]
    if programs.has_rival("adios2", "write-adios2"):
        turns.append(("write-adios2", ["adios2-async", "adios2-burst"]))
    with scratch(programs.settings.tmpfs) as stage:
        flags = f"--pace={pace}", "--option=io=buffered", f"--stage={stage}"
        take_turns(programs, section, turns, *flags, in_memory=True, case="durable")
    samples = list(section.samples)
    section.record(({**s, "seconds": s["blocked_seconds"]} for s in samples), "blocked")

    for name in (name for _, names in turns for name in names):
        runs = [sample for sample in samples if sample["contender"] == name]
        blocked, durable, drain = (
            statistics.median(run[member] for run in runs)
            for member in ("blocked_seconds", "seconds", "background_cpu_seconds")
        )
        section.cases.append({
            "contender": name,
            "ms blocked": 1000 * blocked,
            "ms until durable": 1000 * durable,
            "processor ms of the drain": round(1000 * drain, 1),
            "peak MiB on a rank": max(run["peak_memory"] for run in runs) / MIB,
        })
        if name not in dumps:
            value = ratio(section.best(dumps, "durable"), blocked)
            section.report(f"{name}: best raw dump ÷ time blocked", value, targets.get(name))
            value, target = ratio(drain, blocked), "≤ 0.5" if name in targets else None
            section.report(f"{name}: processor time of the drain ÷ time blocked", value, target)
    return section


def write_to_disk(programs: Programs) -> Section:
    section = Section("write", "Writing a step to disk", baselines=RAW_DUMPS)
    turns = [("write", RAW_DUMPS + own_writers(programs))]
    turns += [turn for rival, turn in RIVAL_WRITERS.items() if programs.has_rival(rival, turn[0])]
    take_turns(programs, section, turns, in_memory=False)

    targets = {"pointer": "≤ 1.15", "pointer-id": "≤ 1.35", "inline": "≤ 1.35"}
    for name in own_writers(programs):
        value = ratio(section.median(name), section.best(RAW_DUMPS))
        section.report(f"{name} ÷ best raw dump", value, targets.get(name))
    for name, limit in (("pointer", "≤ 1"), ("inline", "≤ 1.15")):
        value = ratio(section.median(name), section.median("raw-plain"))
        section.report(f"{name} ÷ raw-plain", value, limit)
    targets = {"sort": "≥ 3", "rocksdb": "≥ 8"}
    for rival, (_, names) in RIVAL_WRITERS.items():
        value = ratio(section.best(names), section.median("pointer"))
        section.report(f"{names[0]} ÷ pointer", value, targets.get(rival))
    return section


def write_to_tmpfs(programs: Programs) -> Section:
    section = Section("tmpfs", "Writing a step to tmpfs", baselines=["raw-plain"])
    turns = [("write", ["raw-plain", "unpacked", "columnar", *own_writers(programs)])]
    take_turns(programs, section, turns, in_memory=True)
    targets = {"pointer": "≤ 1.6", "pointer-id": "≤ 2.2"}
    for name in own_writers(programs):
        value = ratio(section.median(name), section.median("raw-plain"))
        section.report(f"{name} ÷ raw dump", value, targets.get(name))
    pairs = [(f"{name}-columns", name, "≤ 1.15") for name in placements(programs)]
    pairs += [("pointer", "unpacked", "≤ 1.05"), ("columnar", "pointer", "≤ 1.3")]
    for over, under, target in pairs:
        value = ratio(section.median(over), section.median(under))
        section.report(f"{over} ÷ {under}", value, target)
    return section


def write_species(programs: Programs) -> Section:
    """On tmpfs, so that no disk hides the time that ranks wait for each other."""
    section = Section("species", "Several writers, with ranks that differ")
    setups = [f"{name}-{count}" for name in ("pointer", "inline", "hybrid") for count in (2, 8)]
    uneven = ["tenth", "crossed", "reordered"]
    turns = [("write", [f"{setup}-{form}" for form in ["even", *uneven]]) for setup in setups]
    take_turns(programs, section, turns, in_memory=True)
    for setup in setups:
        for form in uneven:
            value = ratio(section.median(f"{setup}-{form}"), section.median(f"{setup}-even"))
            section.report(f"{setup}-{form} ÷ even", value, "≤ 1.3")
    return section


def grow_the_step(programs: Programs) -> Section:
    """Each run is a process of its own, so that no contender reuses another's memory."""
    settings = programs.settings
    section = Section("growth", f"A step {GROWTH} times as large", baselines=["raw-direct"])
    writers = [name for name in placements(programs) if name != "hybrid"] + ["columnar"]
    repeats = (settings.repeats + 1) // 2
    with scratch(settings.disk) as directory:
        for repeat in range(repeats):
            say(f"  repeat {repeat + 1} of {repeats}")
            for name in rotated(["raw-direct", *writers], repeat, repeats):
                for passes in (1, GROWTH):
                    samples = programs.write("write", directory, [name], f"--passes={passes}")
                    section.record(samples, f"{passes}x")

    for name in ["raw-direct", *writers]:
        value = ratio(section.median(name, f"{GROWTH}x"), section.median(name, "1x"))
        target = "≤ 1.15" if name in writers else None
        section.report(f"{name}: time a record at {GROWTH}x ÷ at 1x", ratio(value, GROWTH), target)
    default_budget = not any(option.startswith("memory=") for option in settings.option)
    for name in writers:
        peaks = []
        for case in (f"{GROWTH}x", "1x"):
            runs = [s for s in section.samples if (s["contender"], s["case"]) == (name, case)]
            peaks.append(max(sample["peak_memory"] for sample in runs) / MIB)
            target = f"≤ {DEFAULT_BUDGET_MIB}" if default_budget else None
            section.report(f"{name}: peak MiB on a rank at {case}", peaks[-1], target)
        section.report(f"{name}: peak at {GROWTH}x ÷ at 1x", ratio(*peaks), "≤ 1.05")
    return section
