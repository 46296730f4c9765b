"""Test records with every kind of field, and the NumPy model that answers are compared with."""

import numpy as np

STEPS = {0: 30_000, 10: 0, 20: 1, 300: 50_000}
SMALL_TYPES = ["i1", "i2", "i4", "i8", "u1", "u2", "u4"]
RECORD = np.dtype(
    [("energy", "f4"), ("id", "u8"), ("x", "f8"), ("tag", "S3")]
    + [(f"n_{kind}", kind) for kind in SMALL_TYPES]
)


def make_step(random, count):
    records = np.frombuffer(bytearray(random.bytes(count * RECORD.itemsize)), RECORD)
    records["energy"] = random.lognormal(0, 2, count)
    records["energy"][5::1000] = np.nan
    records["energy"][6::100] = 0
    # Neighbouring IDs near 2^64 are all the same double.
    records["id"] = np.uint64(2**64 - 1) - random.permutation(count).astype("u8")
    records["x"] = random.normal(0, 1, count)
    return records


def select(steps, keep=lambda records: np.ones(len(records), bool), pick=lambda records: records):
    """Columns of the kept records, by step and then key; `pick` cuts each step's sorted records."""
    parts = {}
    for step, records in steps.items():
        kept = records[keep(records)]
        parts[step] = pick(kept[np.argsort(kept["energy"], kind="stable")])
    numbers = np.repeat(np.array(list(parts), "i8"), [len(part) for part in parts.values()])
    joined = np.concatenate(list(parts.values()))
    return {"step": numbers, **{name: joined[name] for name in RECORD.names}}


def assert_same_rows(actual, expected, order=("step", "energy")):
    """Whole records agree bit for bit. Only rows that tie on `order` may be swapped."""
    assert [(name, column.dtype) for name, column in actual.items()] == [
        (name, column.dtype) for name, column in expected.items()
    ]
    for name in order:
        np.testing.assert_array_equal(actual[name], expected[name])
    ours, theirs = (np.lexsort((rows["id"], rows["step"])) for rows in (actual, expected))
    for name in expected:
        assert actual[name][ours].tobytes() == expected[name][theirs].tobytes(), name


def join(results):
    results = list(results)
    return {name: np.concatenate([rows[name] for rows in results]) for name in results[0]}
