"""Runs the chosen sections, and writes the report."""

import importlib.util
import sys
import time
from pathlib import Path

from .costs import count_costs
from .environment import describe_environment
from .frequent import write_frequently
from .indexing import use_further_index
from .many_logs import read_many_logs
from .ordering import read_in_order
from .planning import compare_plans
from .programs import Failure, Programs, say, scratch
from .reading import analyse, find_ids, read_ranges
from .report import Report, case_table, targets, write_report
from .selecting import select_across_time
from .settings import parse_settings
from .writing import (
    grow_the_step, write_paced, write_species, write_staged, write_to_disk, write_to_tmpfs,
)

RUNNERS = {
    "paced": write_paced,
    "staged": write_staged,
    "write": write_to_disk,
    "tmpfs": write_to_tmpfs,
    "growth": grow_the_step,
    "species": write_species,
    "frequent": write_frequently,
    "read": read_ranges,
    "analysis": analyse,
    "selection": select_across_time,
    "ids": find_ids,
    "costs": count_costs,
    "index": use_further_index,
    "planner": compare_plans,
    "order": read_in_order,
    "logs": read_many_logs,
}


def draw_plots(programs: Programs, report: Report) -> list[Path]:
    if importlib.util.find_spec("matplotlib") is None:
        programs.skip("the plots: Matplotlib is not installed")
        return []
    # Only now, since a child's peak memory starts from this process's.
    from .plots import plot

    timed = {programs.settings.output / f"{s.name}.svg": s for s in report.sections if s.timings}
    for path, section in timed.items():
        plot(section, path)
    return list(timed)


def run_sections(programs: Programs) -> None:
    output = programs.settings.output
    output.mkdir(parents=True, exist_ok=True)
    report = Report(describe_environment(programs), programs.skipped, [])
    # What was measured is kept even if a later section fails.
    try:
        for name in programs.settings.sections:
            say(f"Section {name}")
            start = time.monotonic()
            section = RUNNERS[name](programs)
            say(f"  took {time.monotonic() - start:.0f} s")
            report.sections.append(section)
            report.environment |= {
                s["contender"].partition("-")[0]: s["version"]
                for s in section.samples
                if "version" in s
            }
    finally:
        programs.skipped += [
            f"the section {name}: it did not finish"
            for name in programs.settings.sections[len(report.sections):]
        ]
        if report.sections:
            write_report(report, output, draw_plots(programs, report))
            for section in report.sections:
                if section.cases:
                    print(f"{section.title}\n\n{case_table(section)}\n")
            print(targets(report))
            say(f"\nThe full report is {output / 'results.md'}")


def main() -> int:
    settings = parse_settings()
    try:
        with scratch(settings.disk) as directory:
            run_sections(Programs(settings, directory))
    except (Failure, OSError) as error:
        say(f"bench.sh: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
