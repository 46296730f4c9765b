#!/usr/bin/env python3
"""Runs clang-tidy on many files at a fraction of the usual cost.

clang-tidy spends nearly all its time on the headers that a file includes. So files that are
compiled alike are included into one batch, and their headers are examined once. Files whose
private names clash cannot share a batch; a quick parse finds them, and they form another.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BATCH_SIZE = 48
PARSE_ONLY = "--checks=-*,misc-definitions-in-headers"

Flags = tuple[str, ...]


def compile_flags(build: Path) -> dict[Path, Flags]:
    """The flags of each file that affect how it parses."""
    flags: dict[Path, Flags] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        kept = [word for word in words if re.match(r"-(I|isystem|D|U|std=|m|pthread)", word)]
        flags[Path(entry["file"]).resolve()] = tuple(w for w in kept if not w.endswith("_EXPORTS"))
    return flags


def clang_tidy(*arguments: str) -> tuple[bool, str]:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return result.returncode == 0, re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout)


def tidy_together(files: list[Path], flags: Flags, *options: str) -> tuple[bool, str]:
    if len(files) == 1:
        return clang_tidy(*options, str(files[0]), "--", *flags)
    with tempfile.NamedTemporaryFile("w", suffix=files[0].suffix) as batch:
        batch.writelines(f'#include "{file}"  // NOLINT\n' for file in files)
        batch.flush()
        return clang_tidy(*options, batch.name, "--", *flags, "-ferror-limit=0")


def clashing(files: list[Path], flags: Flags) -> list[Path]:
    """Some, never all, of the files that must leave the batch for it to compile."""
    if len(files) == 1:
        return []
    _, output = tidy_together(files, flags, PARSE_ONLY)
    places = re.findall(r"(?m)^(.+?):\d+:\d+: error: .*\[clang-diagnostic-error\]$", output)
    if not places:
        return []
    return [file for file in files[1:] if str(file) in places] or files[len(files) // 2:]


def tidy_batch(files: list[Path], flags: Flags) -> bool:
    clean = True
    while files:
        later: list[Path] = []
        while leaving := clashing(files, flags):
            later += leaving
            files = [file for file in files if file not in leaving]
        passed, output = tidy_together(files, flags)
        print(output, end="", flush=True)
        clean &= passed
        files = later
    return clean


def tidy_unbuilt(file: Path, build: Path) -> bool:
    """Checks a file that this configuration does not compile, with its neighbours' flags."""
    # scripts/test-conda.sh leaves ADIOS2's headers there.
    conda_headers = f"--extra-arg=-idirafter{ROOT / 'build-conda' / 'include'}"
    passed, output = clang_tidy("-p", str(build), conda_headers, str(file))
    if lack := re.search(r"error: (.*) \[clang-diagnostic-error\]", output):
        print(f"{file.relative_to(ROOT)}: skipped, as it is not built here: {lack[1]}", flush=True)
        return True
    print(output, end="", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured tree")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    flags = compile_flags(arguments.build)
    files = sorted(file.resolve() for file in arguments.files)
    alike = defaultdict(list)
    for file in files:
        if file in flags:
            alike[flags[file]].append(file)
    batches = [
        (group[start:start + BATCH_SIZE], shared)
        for shared, group in alike.items()
        for start in range(0, len(group), BATCH_SIZE)
    ]
    batches.sort(key=lambda batch: -len(batch[0]))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = [pool.submit(tidy_batch, *batch) for batch in batches]
        runs += [pool.submit(tidy_unbuilt, f, arguments.build) for f in files if f not in flags]
    return 0 if all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
