"""Awkward records and random filters, for the tests of Arrow, DuckDB, polars and Dask."""

import math
import re
from pathlib import Path

import numpy as np
from record_files import replay_records

STEPS = {0: 1500, 10: 0, 20: 1, 30: 700, 300: 900}
RECORD = np.dtype([
    ("energy", "f4"), ("id", "u8"), ("x", "f8"), ("ux", "f4"), ("big", "i8"), ("kind", "i1"),
    ("cell", "u4"), ("a-b", "f4"), ("it's `odd`", "i2"), ("inf", "f8"), ("tag", "S3"),
])
NUMERIC = ["step", *RECORD.names[:-1]]
FLOATS = [math.nan, math.inf, -math.inf, 0.0, -0.0, 0.1, -0.1, 1, 1e-45, 2**24, 3.4028234e38]


def awkward_steps():
    random, steps = np.random.default_rng(15), {}
    for step, count in STEPS.items():
        records = np.frombuffer(bytearray(random.bytes(count * RECORD.itemsize)), RECORD)
        for name in ("energy", "x", "ux", "a-b", "inf"):
            is_special = random.random(count) < 0.3
            records[name] = np.where(
                is_special, random.choice(FLOATS, count), random.normal(0, 2, count)
            )
        # Neighbours in all but the first of these clusters are the same double.
        place = random.permutation(count).astype("u8")
        starts = np.array([0, 2**53 - 100, 2**63 - 100, 2**64 - 400], "u8")
        records["id"] = starts[place % np.uint64(4)] + place // np.uint64(4)
        records["big"] = random.choice([0, 2**53, -(2**53), 2**63 - 4], count)
        records["big"] += random.integers(-3, 4, count)
        records["cell"] = random.choice([0, 2**24 - 2, 2**32 - 5], count)
        records["cell"] += random.integers(0, 5, count, "u4")
        records["tag"] = random.choice([b"H", b"He", b"\xff\0\xfe", b""], count)
        steps[step] = records
    return steps


def write_awkward(replay, folder):
    """Returns the dataset's path, and its columns by step and then key."""
    steps = awkward_steps()
    path = replay_records(replay, folder / "odd.riffle", steps, "--id", "id", "--index", "ux")
    records = np.concatenate([np.sort(each, order="energy") for each in steps.values()])
    columns = {"step": np.repeat(list(STEPS), list(STEPS.values()))}
    return path, columns | {name: np.ascontiguousarray(records[name]) for name in RECORD.names}


def arrow_table(pa, columns):
    tags = pa.array(columns["tag"].view("V3").tolist(), pa.binary(3))
    return pa.table({**columns, "tag": tags})


def random_value(random, column):
    """Mostly at or next to one of the column's values, where rounding would show."""
    value = random.choice(column).item()
    if random.random() < 0.15:
        return random.choice([*FLOATS, 5, -1, 1e300, 2**53 + 1, 2**63, 2**64 - 1])
    if isinstance(value, int):
        return random.choice([value, value, value, max(0, value - 1), float(value), value + 0.5])
    nearby = [math.nextafter(value, math.inf), math.nextafter(value, -math.inf), round(value, 1)]
    return random.choice([value, value, *nearby])


def random_filter(random, columns, language, depth=3):
    """A filter in an engine's `language`, which has a method for each kind of test."""
    def inner():
        return random_filter(random, columns, language, depth - 1)

    choice = random.random()
    if depth > 0 and choice < 0.45:
        return random.choice([language.both, language.either])(inner(), inner())
    if depth > 0 and choice < 0.55:
        return language.negated(inner())
    name = random.choice([*NUMERIC, "step", "id", "energy", "energy"])
    values = [random_value(random, columns[name]) for _ in range(random.choice([2, 3, 40]))]
    choice = random.random()
    if choice < 0.2:
        own = [random.choice(columns[name]).item() for _ in values]
        return language.among(name, own if random.random() < 0.7 else values)
    if choice < 0.3:
        return language.other(random, name, *values[:2])
    relation = random.choice(["<", "<=", "==", "!=", ">=", ">"])
    return language.compare(random, name, relation, values[0])


def write_large(replay, folder):
    """Two steps of 64-byte records, each of ten times the least `memory`."""
    path = folder / "large.riffle"
    replay(2, "--synthetic", "vpic", "--records", 660_000, "--steps", 2, "--id", "id",
           "--index", "ux", "-o", path)
    return path


def bytes_read_by_process():
    """By the kernel's count."""
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


def share_read(dataset, question):
    """The answer to `question(dataset)`, and the share of the first step's bytes that it took.

    It is asked twice, so that imports do not count; the second time with nothing cached.
    """
    question(dataset)
    before = bytes_read_by_process()
    answer = question(type(dataset)(dataset.path))
    read = bytes_read_by_process() - before
    return answer, read / dataset.step_info(dataset.steps[0])["stored_bytes"]
