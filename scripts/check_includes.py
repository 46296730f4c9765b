#!/usr/bin/env python3
"""Checks that includes point one way: down the table of folders in docs/architecture.md."""

import re
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "architecture.md"


def folder_rows() -> dict[str, int]:
    """The row of each folder. Folders that share a row may not include one another."""
    cells = re.findall(r"(?m)^\| (`[^|]*/`) \|", PAGE.read_text())
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(.*?)/`", cell)}


def problems_in(file: Path, rows: dict[str, int]) -> list[str]:
    own = str(file.parent)
    if own not in rows:
        return [f"{file}: {PAGE.name} does not list the folder {own}/"]
    return [
        f"{file}: {folder}/{name} is not below {own}/ in {PAGE.name}"
        for folder, name in re.findall(r'(?m)^#include "(.+)/(.+)"', file.read_text())
        if folder not in (own, "riffle") and rows.get(folder, -1) <= rows[own]
    ]


def main() -> int:
    rows = folder_rows()
    problems = [problem for name in sys.argv[1:] for problem in problems_in(Path(name), rows)]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
