"""The section that writes many small steps."""

from .programs import Programs, say, scratch
from .results import Section, ratio
from .writing import rotated

RANKS = 4
CONTENDERS = ["each-step", "bundled"]


def write_frequently(programs: Programs) -> Section:
    settings = programs.settings
    steps = settings.many_steps
    section = Section("frequent", f"Writing {steps:,} small steps", baselines=["bundled"])
    repeats = (settings.repeats + 1) // 2
    with scratch(settings.disk) as directory:
        for repeat in range(repeats):
            say(f"  repeat {repeat + 1} of {repeats}")
            flags = [f"--steps={steps}", *(["--check"] if repeat == 0 else [])]
            in_order = rotated(CONTENDERS, repeat, repeats)
            section.record(programs.write_steps(directory, in_order, *flags, ranks=RANKS))

    each, bundled = runs = section.samples[:2]
    section.cases = [
        {
            "contender": run["contender"],
            "seconds": section.median(run["contender"]) or 0,
            "files and directories": run["entries"],
            "bytes stored a step": run["stored_bytes"] / steps,
            "reads a step to track an ID": run["track_reads"] / steps,
        }
        for run in runs
    ]
    speed_up = ratio(section.median("each-step"), section.median("bundled"))
    section.report("each-step ÷ bundled", speed_up, "≥ 10")
    section.report("bundled: files and directories", bundled["entries"], "≤ 1000")
    reads = ratio(each["track_reads"], bundled["track_reads"])
    section.report("reads to track an ID: each-step ÷ bundled", reads, "≥ 3")

    early = each["early_commit"]
    for words, count in (("with logs", "bytes"), ("without logs", "bytes_without_logs")):
        name = f"each-step: bytes written {words}"
        section.report(f"{name}, commit {early:,}", each[f"early_{count}"])
        section.report(f"{name}, commit {steps:,}", each[f"last_{count}"])
        growth = ratio(each[f"last_{count}"], each[f"early_{count}"])
        section.report(f"{name}, commit {steps:,} ÷ commit {early:,}", growth, "≤ 2")
    for word in ("mean", "most"):
        value = each[f"{word}_bytes_without_logs"]
        section.report(f"each-step: bytes written without logs, {word} of all commits", value)
    return section
