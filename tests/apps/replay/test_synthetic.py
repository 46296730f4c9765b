import re

import numpy as np
import pytest


# The least memory makes a small step take many rounds.
@pytest.mark.parametrize("ranks, options", [(8, ("--memory=4MiB", "--placement=inline")), (32, ())])
@pytest.mark.parametrize("shape", ["vpic", "uniform", "drift", "sorted", "ties"])
def test_every_shape_is_balanced(dataset, shape, ranks, options):
    dataset.write(ranks, "--synthetic", shape, "--records", "1M", *options)
    dataset.assert_balanced(ranks)


def test_records_depend_on_the_seed_but_not_on_ranks_or_chosen_steps(dataset):
    trace = ("--synthetic", "vpic", "--records", "2K", "--steps", 3, "--if-exists", "overwrite")
    dataset.write(1, *trace)
    rows = dataset.rows()
    model = {
        step: {name: rows[name][rows["step"] == step] for name in rows.dtype.names[1:]}
        for step in (1, 2)
    }
    assert np.array_equal(np.sort(model[2]["id"]), np.arange(2048))
    assert (rows.dtype.itemsize, dataset.info()["id"]) == (8 + 64, None)

    dataset.write(3, *trace, "--step", "1:", "--id", "id")
    dataset.assert_holds(model)
    assert dataset.info()["id"] == "id"

    dataset.write(1, *trace, "--seed", 2)
    assert not np.array_equal(dataset.rows()["energy"], rows["energy"])


def test_summary_agrees_with_the_dataset(dataset):
    summary = dataset.write(2, "--synthetic", "vpic", "--records", 50000, "--steps", 2).stdout
    steps = dataset.info()["steps"]
    balance = max(max(step["owner_records"]) / 25000 for step in steps)
    shuffled = sum(step["shuffled_bytes"] for step in steps) / 100000
    assert "2 steps, 100,000 records of 64 bytes, 2 ranks" in summary
    assert re.search(r"throughput +[\d.]+ .iB/s", summary)
    assert re.search(rf"balance +{balance:.3f} ", summary)
    assert re.search(rf"shuffled .*\({shuffled:.2f} bytes a record\)", summary)
