"""The section that reads a step of very many runs in key order, in little memory."""

import json

from .programs import Failure, Programs, Sample, scratch
from .results import MIB, Section, ratio
from .writing import GROWTH

WRITER_MIB = 4
READER_MIB = 16


def read_whole_step(programs: Programs, records: int) -> Sample:
    with scratch(programs.settings.disk) as directory:
        path = directory / "runs.riffle"
        programs.replay("--synthetic=vpic", f"--records={records}", "--steps=1", "--id=none",
                        f"--memory={WRITER_MIB}MiB", "--stall=inf", "-o", path)
        facts = json.loads(programs.riffle("info", path, "--json").stdout)
        sample = programs.ask(path, memory=f"{READER_MIB}MiB", cache="cold", check="count")[0]
    if sample["rows"] != records:
        raise Failure(f"a step of {records} records gave {sample['rows']} in key order")
    return {**sample, "stored_bytes": facts["steps"][0]["stored_bytes"]}


def read_in_order(programs: Programs) -> Section:
    section = Section("order", f"A whole step in key order, in {READER_MIB} MiB")
    for times in (1, GROWTH):
        sample = read_whole_step(programs, times * programs.settings.records)
        section.samples.append(sample)
        read = sample["bytes_read"] / sample["stored_bytes"]
        section.cases.append({
            "records": sample["rows"],
            "bytes read ÷ stored": read,
            "reads": sample["reads"],
            "temporary bytes": sample["temporary_bytes"],
            "seconds": sample["seconds"],
            "peak MiB": (sample["idle_memory"] + sample["peak_memory"]) / MIB,
            "above idle": sample["peak_memory"] / MIB,
        })
        section.report(f"{times}×: bytes read ÷ stored", read, "≤ 3")
        section.report(f"{times}×: peak MiB above an idle reader", sample["peak_memory"] / MIB,
                       f"≤ {READER_MIB}")
    small, large = (sample["reads"] for sample in section.samples)
    section.report(f"reads at {GROWTH}× ÷ at 1×", ratio(large, small), f"≤ {1.5 * GROWTH:g}")
    return section
