"""The sections that time queries. The programs check every answer against the trace."""

from .programs import Programs, say, scratch
from .results import Section, ratio

RANGE_CASE = "{question}, {cache}, {percent:g}%"
CASE = "{question}, {cache}"
# The four-byte fields that each analysis names.
ANALYSES = {"spectrum": 2, "moments": 2, "phase-space": 3, "expression": 3, "band": 1, "box": 3}
FIGURES = ("moments", "phase-space", "expression")


def read_ranges(programs: Programs) -> Section:
    settings = programs.settings
    section = Section("read", "Range queries", baselines=["pointer", "compacted"])
    turns = [("read", ["scan", "pointer", "unpacked", "inline", "compacted"])]
    for rival in ("duckdb", "rocksdb"):
        if programs.has_rival(rival, f"read-{rival}"):
            turns.append((f"read-{rival}", [rival]))
    with scratch(settings.disk) as directory:
        programs.store("write", directory, ["raw-direct", "pointer", "unpacked", "inline"])
        if ("read-rocksdb", ["rocksdb"]) in turns:
            programs.store("write-rocksdb", directory, ["rocksdb"])
        for repeat in range(settings.repeats):
            say(f"  repeat {repeat + 1} of {settings.repeats}")
            for program, names in turns:
                samples = programs.read(program, directory, names, f"--round={repeat}")
                section.record(samples, RANGE_CASE)

    for over, under, percent, target in (
        ("duckdb", "pointer", 0.01, "≥ 10"),
        ("duckdb", "pointer", 1, "≥ 3"),
        ("inline", "compacted", 0.01, "≤ 4"),
        ("inline", "compacted", 1, "≤ 1.5"),
        ("pointer", "compacted", 1, "≤ 2"),
    ):
        case = RANGE_CASE.format(question="fetch", cache="warm", percent=percent)
        value = ratio(section.median(over, case), section.median(under, case))
        section.report(f"{over} ÷ {under}: {case}", value, target)
    for case in dict.fromkeys(t.case for t in section.timings if t.case.startswith("fetch")):
        value = ratio(section.median("pointer", case), section.median("unpacked", case))
        section.report(f"pointer ÷ unpacked: {case}", value, "≤ 1.15")
    return section


def analyse(programs: Programs) -> Section:
    section = Section("analysis", "Questions about a few fields", baselines=["duckdb-dump"])
    if not programs.analysable:
        programs.skip("the analyses: they need a key, ux and w of type f32, and real x, y and z")
        return section
    stores = ["pointer", "columnar", "weighted"]
    turns = [("read", stores)]
    if programs.has_rival("duckdb", "read-duckdb"):
        turns.append(("read-duckdb", ["duckdb-dump"]))
    with scratch(programs.settings.disk) as directory:
        facts = programs.store("write", directory, stores)[0]
        for repeat in range(programs.settings.repeats):
            say(f"  repeat {repeat + 1} of {programs.settings.repeats}")
            flags = [f"--questions={','.join(ANALYSES)}", f"--round={repeat}"]
            for program, names in turns:
                section.record(programs.read(program, directory, names, *flags), CASE)

    def percent_read(store: str, question: str) -> float:
        runs = (s for s in section.samples if (s["contender"], s["question"]) == (store, question))
        most = max(sample["bytes_read"] for sample in runs)
        return float(100 * most / (facts["records"] * facts["record_size"]))

    section.report("weighted: % read, spectrum", percent_read("weighted", "spectrum"), "≤ 0.5")
    for question, fields in ANALYSES.items():
        section.report(f"pointer: % read, {question}", percent_read("pointer", question))
        # 6.5% of a record of 64 bytes for each field.
        most = fields * 6.5 * 64 / facts["record_size"]
        read = percent_read("columnar", question)
        section.report(f"columnar: % read, {question}", read, f"≤ {most:.3g}")
        targets = [("columnar", "warm", "≥ 2"), ("columnar", "cold", "≥ 1")]
        if question in FIGURES:
            targets[:1] = [("pointer", "warm", "≥ 1"), ("columnar", "warm", "≥ 3")]
        for store, cache, target in targets:
            case = CASE.format(question=question, cache=cache)
            value = ratio(section.median("duckdb-dump", case), section.median(store, case))
            section.report(f"duckdb-dump ÷ {store}: {case}", value, target)
    return section


def find_ids(programs: Programs) -> Section:
    settings = programs.settings
    section = Section("ids", "Finding IDs", baselines=["scan"])
    if programs.has_id:
        with scratch(settings.disk) as directory:
            programs.store("write", directory, ["raw-direct", "pointer-id"])
            for repeat in range(settings.repeats):
                flags = ["--questions=one-id,many-ids", f"--round={repeat}"]
                samples = programs.read("read", directory, ["scan", "pointer-id"], *flags)
                section.record(samples, CASE)

    one, many = "one-id, warm", "many-ids, warm"
    scan, tracking = section.median("scan", one), section.median("pointer-id", many)
    lookup = section.median("pointer-id", one)
    section.report("scan for one ID ÷ one ID", ratio(scan, lookup), "≥ 100")
    section.report("100,000 IDs ÷ scan for one ID", ratio(tracking, scan), "≤ 1.2")
    section.report("100,000 IDs ÷ scan for them", ratio(tracking, section.median("scan", many)))
    return section
