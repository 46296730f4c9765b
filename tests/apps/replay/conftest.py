import json
import os

import numpy as np
import pytest


def sorted_records(columns, names):
    """Whole records as bytes, in an order that does not depend on the one they came in."""
    table = np.empty(len(columns[names[0]]), [(name, columns[name].dtype) for name in names])
    for name in names:
        table[name] = columns[name]
        if table[name].dtype.kind == "f":
            table[name][np.isnan(table[name])] = np.nan
    return np.sort(table.view(f"S{table.itemsize}"))


class Dataset:
    """A dataset that a test writes with riffle-replay and examines with riffle."""

    def __init__(self, path, replay, riffle):
        self.path, self.replay, self.riffle = path, replay, riffle

    def write(self, ranks, *args, **options):
        return self.replay(ranks, *args, "-o", self.path, **options)

    def refuse(self, ranks, *args, status=1):
        """Expects a failure with one message, and returns it."""
        lines = self.write(ranks, *args, status=status).stderr.splitlines()
        (message,) = [line for line in lines if line.startswith("riffle-replay: ")]
        return message

    def info(self):
        return json.loads(self.riffle("info", self.path, "--json").stdout)

    def steps(self):
        return [step["step"] for step in self.info()["steps"]]

    def rows(self):
        out = self.path.with_suffix(".npy")
        self.riffle("query", self.path, "-o", out)
        return np.load(out)

    def assert_holds(self, model):
        assert self.steps() == sorted(model)
        rows = self.rows()
        names = rows.dtype.names[1:]
        for step, columns in model.items():
            assert {name: columns[name].dtype for name in columns} == {
                name: rows.dtype[name] for name in names
            }
            stored = sorted_records(rows[rows["step"] == step], names)
            assert np.array_equal(stored, sorted_records(columns, names)), f"step {step}"

    def assert_balanced(self, ranks):
        for step in self.info()["steps"]:
            loads = step["owner_records"]
            assert (len(loads), sum(loads), step["unrouted_records"]) == (ranks, step["records"], 0)
            assert max(loads) <= 1.05 * step["records"] / ranks, step


@pytest.fixture
def dataset(tmp_path, replay, riffle):
    return Dataset(tmp_path / "out.riffle", replay, riffle)


@pytest.fixture
def h5py():
    if os.environ.get("RIFFLE_TEST_HDF5") == "0":
        pytest.skip("this build has no HDF5")
    return pytest.importorskip("h5py")
