"""Definitions, samples, lists of steps and of fields, and ranking by any field."""

import math

import numpy as np
import pytest
from cli_model import assert_rows, csv_cells, strict_json

QUESTIONS = [
    ["query"],
    ["top", "-n", 9],
    ["quantile", 0.3],
    ["hist"],
    ["hist", "--field", "x,w"],
    ["stats", "--fields", "x"],
    ["track", "--ids", ",".join(map(str, range(0, 200, 2)))],
]


@pytest.fixture
def table(riffle, tmp_path):
    def run(*args):
        riffle(*args, "-o", tmp_path / "table.npy")
        return np.load(tmp_path / "table.npy")

    return run


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_question_takes_definitions_samples_and_step_lists(riffle, sample, question):
    def ask(*options):
        return riffle(question[0], sample.path, *question[1:], *options).stdout

    expected = ask("--where", "x > 0", "--step", "0:250:250")
    defined = ["--where", "b < 0", "--define", "a = 2*x", "--step", "250,0", "--define", "b=-a"]
    assert ask(*defined) == expected != ask()
    assert ask("--sample", 1) == ask() != ask("--sample", 0.5)
    assert ask("--sample", 0.5, "--seed", 0) == ask("--sample", 0.5)
    assert ask("--sample", 0.5, "--seed", 1) != ask("--sample", 0.5)
    assert ask("--key-range", "-1:3") == ask("--where", "energy >= -1 and energy <= 3")


def test_a_sample_is_the_same_ids_in_every_step(riffle, table, sample):
    ids = table("query", sample.path, "--sample", 0.25, "--step", 0)["id"]
    assert abs(len(ids) - 750) < 100
    expected = sample.rows(lambda records: np.isin(records["id"], ids))
    assert_rows(riffle("query", sample.path, "--sample", 0.25).stdout, expected)


def test_track_blames_the_sample(riffle, sample):
    result = riffle("track", sample.path, "--ids", "4,5", "--sample", 0, "--range", "0:")
    assert result.stderr.splitlines() == [
        "riffle: 1 of 2 IDs never found",
        "riffle: 1 of 2 IDs found, but with no record that passes --range and --sample",
    ]


def test_expressions_name_their_columns_in_every_format(riffle, table, h5py, sample, tmp_path):
    names = ["id", "max(x,w)", "x/w", "x\n+1"]
    command = ["query", sample.path, "--step", 100, "--fields", ", ".join(names)]
    records = np.sort(sample.steps[100], order="id")
    x, w = records["x"], records["w"].astype(float)
    expected = [records["id"], np.maximum(x, w), x / w, x + 1]

    rows = table(*command)
    assert list(rows.dtype.names) == names == csv_cells(riffle(*command).stdout)[0]
    order = np.argsort(rows["id"])
    assert "'x/w' is written as 'x_over_w'" in riffle(*command, "-o", tmp_path / "r.h5part").stderr
    with h5py.File(tmp_path / "r.h5part") as file:
        for name, stored, values in zip(names, ["id", "max(x,w)", "x_over_w", "x +1"], expected):
            np.testing.assert_array_equal(rows[name][order], values)
            np.testing.assert_array_equal(file["Step#0"][stored][:][order], values)


def test_track_reads_a_header_with_expressions(riffle, sample):
    rows = riffle("top", sample.path, "-n", 1, "--step", 0, "--fields", "hypot(x,w),id").stdout
    command = ["track", sample.path, "--ids-from", "-", "--step", 0, "--fields", "hypot(x,w),id"]
    assert riffle(*command, input=rows).stdout == rows


def test_a_name_is_an_item_whatever_it_holds(riffle, table, replay, tmp_path):
    names = ["a", "b", "a,b", "it's", "f(", "p/x"]
    np.save(tmp_path / "odd.npy", np.array([tuple(range(6))], [(name, "<f8") for name in names]))
    replay(1, tmp_path / "odd.npy", "--key", "a", "-o", tmp_path / "odd")
    for typed, values in {
        "a,b": (0, 1),
        ' "a,b" ,,b,': (2, 1),
        "it's,f(,p/x": (3, 4, 5),
        'f(,max(`a,b`,b),"min(a, b)",-p/x': (4, 2, 0, -5),
    }.items():
        assert table("query", tmp_path / "odd", "--fields", typed).tolist() == [values]
    histogram = riffle("hist", tmp_path / "odd", "--field", "a,b", "--json")
    assert strict_json(histogram.stdout)["field"] == "a,b"


@pytest.mark.parametrize("options, sign", [([], 1), (["--lowest"], -1)])
def test_top_by_an_expression(table, sample, options, sign):
    rows = table("top", sample.path, "-n", 7, "--by", "-x*w", *options)
    for step, records in sample.steps.items():
        order = np.argsort(sign * records["x"] * records["w"])[:7]
        assert rows["id"][rows["step"] == step].tolist() == records["id"][order].tolist()


def test_quantiles_of_an_expression(table, sample):
    records = np.sort(sample.steps[0], order="x")[::-1]
    command = ["quantile", sample.path, "--step", 0, "--field", "-x", 0.25, 0.875]
    ranks = [math.ceil(q * len(records)) - 1 for q in (0.25, 0.875)]
    assert table(*command)["-x"].tolist() == (-records["x"][ranks]).tolist()
    running = np.cumsum(records["w"].astype(float) ** 2)
    ranks = np.searchsorted(running, [0.25 * running[-1], 0.875 * running[-1]])
    assert table(*command, "--weight", "w*w")["-x"].tolist() == (-records["x"][ranks]).tolist()
