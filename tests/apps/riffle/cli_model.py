"""The records that the tests write, as NumPy arrays, and readers for what `riffle` prints."""

import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PARTICLE = np.dtype(
    [("energy", "<f4"), ("id", "<u8"), ("x", "<f8"), ("w", "<f4"), ("cell", "<i2"), ("tag", "S4")]
)


@dataclass
class Sample:
    path: Path
    steps: dict

    def rows(self, keep=None, steps=None):
        """The chosen records, with a step column in front."""
        parts = []
        for number in self.steps if steps is None else steps:
            records = self.steps[number]
            records = records if keep is None else records[keep(records)]
            part = np.empty(len(records), [("step", "<i8"), *records.dtype.descr])
            part["step"] = number
            for name in records.dtype.names:
                part[name] = records[name]
            parts.append(part)
        return np.concatenate(parts)


def make_particles(seed, count):
    """Keys of both signs over many decades, with ties, NaN and infinity. Half the IDs are huge."""
    random = np.random.default_rng(seed)
    records = np.zeros(count, PARTICLE)
    records["energy"] = random.lognormal(0, 2, count) * random.choice([1, 1, 1, -1], count)
    records["energy"][:45] = [0] * 20 + [1.5] * 20 + [np.nan] * 3 + [np.inf, -np.inf]
    index = np.arange(count, dtype="<u8")
    records["id"] = random.permutation(np.where(index % 2 == 0, index, ~index + np.uint64(1)))
    records["x"] = random.normal(size=count)
    records["w"] = random.integers(1, 9, count) / 4
    records["cell"] = random.integers(-300, 300, count)
    records["tag"] = random.choice([b"H", b"He", b"a,b", b'"q"', b"Fe56", b""], count)
    return random.permutation(records)


def schema_of(dtype):
    def name(field):
        size = field.itemsize
        return f"bytes{size}" if field.kind == "S" else f"{field.kind}{8 * size}"

    return ",".join(f"{field}:{name(dtype[field])}" for field in dtype.names)


def csv_cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def parse_rows(text, dtype):
    header, *cells = csv_cells(text)
    assert header == list(dtype.names)
    readers = [{"f": float, "S": str.encode}.get(dtype[name].kind, int) for name in header]
    assert all(len(row) == len(header) for row in cells)
    return np.array([tuple(read(c) for read, c in zip(readers, row)) for row in cells], dtype)


def strict_json(text):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def assert_same_records(actual, expected):
    """Bit for bit, in any order."""
    assert actual.dtype == expected.dtype
    assert sorted(row.tobytes() for row in actual) == sorted(row.tobytes() for row in expected)


def assert_rows(text, expected, order=("step", "energy")):
    """The text holds exactly these records, sorted by these columns with NaN last."""
    actual = parse_rows(text, expected.dtype)
    assert_same_records(actual, expected)
    ordered = expected[np.lexsort([expected[name] for name in reversed(order)])]
    for name in order:
        np.testing.assert_array_equal(actual[name], ordered[name])
