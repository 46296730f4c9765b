"""`riffle stats`."""

import shlex

import numpy as np
import pytest
from cli_model import csv_cells, strict_json

FIELDS = ["x", "hypot(x,w)", "cell"]


def model(records, weighted):
    w = records["w"].astype(float)
    values = np.array([records["x"], np.hypot(records["x"], w), records["cell"]])
    weights = 2 * w if weighted else np.ones(len(w))
    return {
        "count": len(w),
        "weight": weights.sum(),
        "min": values.min(axis=1),
        "max": values.max(axis=1),
        "nan": [0, 0, 0],
        "mean": np.average(values, axis=1, weights=weights),
        "covariance": np.cov(values, aweights=weights, bias=True),
    }


@pytest.mark.parametrize("weight", [[], ["--weight", "2*w"]])
def test_json_and_rows_match_numpy(riffle, sample, weight):
    command = ["stats", sample.path, "--fields", ",".join(FIELDS), "--range", "0:", *weight]
    answer = strict_json(riffle(*command, "--json").stdout)
    header, *rows = csv_cells(riffle(*command).stdout)
    assert answer["fields"] == FIELDS
    assert [step["step"] for step in answer["steps"]] == list(sample.steps)
    for step, row, records in zip(answer["steps"], rows, sample.steps.values()):
        for name, expected in model(records[records["energy"] >= 0], weight).items():
            np.testing.assert_allclose(step[name], expected, rtol=1e-11)
        row = dict(zip(header, map(float, row)))
        assert row["mean(hypot(x,w))"] == step["mean"][1]
        assert row["cov(x,cell)"] == step["covariance"][0][2]


def test_a_terminal_gets_tables_that_fit(on_terminal, sample):
    options = ["--fields", ",".join(FIELDS), "--weight", "2*w", "--step", 100]
    lines = on_terminal("stdout", "stats", sample.path, *options, columns=50).splitlines()
    expected = model(sample.steps[100], True)
    assert lines[0].startswith("step 100: 2,000 records, weight ")
    deviations = np.sqrt(np.diag(expected["covariance"]))
    np.testing.assert_allclose(
        np.array([line.split()[1:] for line in lines[2:5]], float).T,
        [expected["min"], expected["max"], expected["mean"], deviations],
        rtol=1e-5,
    )
    assert max(map(len, lines[5:])) <= 50
    printed = [line.split()[1:] for line in lines[5:] if "covariance" not in line]
    np.testing.assert_allclose(
        sorted(float(cell) for row in printed for cell in row),
        sorted(expected["covariance"][np.tril_indices(3)]),
        rtol=1e-5,
    )


def test_integer_extremes_are_exact_or_absent(riffle, on_terminal, odd_sample):
    answer = strict_json(riffle("stats", odd_sample.path, "--json").stdout)
    (step,) = answer["steps"]
    assert (answer["fields"], step["min"], step["max"]) == (["serial"], [2**64 - 8], [2**64 - 1])
    assert str(2**64 - 1) in on_terminal("stdout", "stats", odd_sample.path)
    nothing = riffle("stats", odd_sample.path, "--range", ":5", "--json")
    (step,) = strict_json(nothing.stdout)["steps"]
    assert (step["count"], step["min"], step["max"], step["mean"]) == (0, ["NaN"], ["NaN"], ["NaN"])


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_advice_on_nan_works(riffle, sample, form):
    command = ["stats", sample.path, "--fields", "w,sqrt(x)"]
    x = sample.rows()["x"]
    (advice,) = riffle(*command, *form).stderr.splitlines()
    assert f"sqrt(x) is NaN in {(x < 0).sum():,} records" in advice
    result = riffle(*command, "--json", *shlex.split(advice.split(" add ")[1]))
    assert result.stderr == ""
    x = sample.steps[0]["x"]
    mean = strict_json(result.stdout)["steps"][0]["mean"][1]
    assert mean == pytest.approx(np.sqrt(x[x >= 0]).mean())
