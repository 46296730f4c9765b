#!/usr/bin/env python3
"""Runs clang-tidy on many files at a fraction of the usual cost.

clang-tidy spends nearly all its time on the headers that a file includes. So the files of one
target are included into one batch, as in a unity build, and their headers are examined once.
If their private names clash, each is checked alone.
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

Flags = tuple[str, ...]


def recipes(build: Path) -> dict[Path, tuple[str, Flags]]:
    """The target of each file, and the flags that affect how it parses."""
    found: dict[Path, tuple[str, Flags]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        target = words[words.index("-o") + 1].partition(".dir/")[0]
        flags = tuple(word for word in words if re.match(r"-(I|isystem|D|U|std=|m|pthread)", word))
        found[Path(entry["file"]).resolve()] = target, flags
    return found


def clang_tidy(*arguments: str) -> tuple[bool, str]:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return result.returncode == 0, re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout)


def tidy_together(files: list[Path], flags: Flags) -> tuple[bool, str]:
    if len(files) == 1:
        return clang_tidy(str(files[0]), "--", *flags)
    with tempfile.NamedTemporaryFile("w", suffix=files[0].suffix) as batch:
        batch.writelines(f'#include "{file}"  // NOLINT\n' for file in files)
        batch.flush()
        return clang_tidy(batch.name, "--", *flags)


def tidy_batch(files: list[Path], flags: Flags) -> bool:
    passed, output = tidy_together(files, flags)
    if len(files) > 1 and "[clang-diagnostic-error]" in output:
        return all([tidy_batch([file], flags) for file in files])
    print(output, end="", flush=True)
    return passed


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

    built = recipes(arguments.build)
    files = sorted(file.resolve() for file in arguments.files)
    alike = defaultdict(list)
    for file in files:
        if file in built:
            alike[built[file]].append(file)
    batches = [
        (group[start:start + BATCH_SIZE], flags)
        for (_, flags), group in alike.items()
        for start in range(0, len(group), BATCH_SIZE)
    ]
    batches.sort(key=lambda batch: -len(batch[0]))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = [pool.submit(tidy_batch, *batch) for batch in batches]
        runs += [pool.submit(tidy_unbuilt, f, arguments.build) for f in files if f not in built]
    return 0 if all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
