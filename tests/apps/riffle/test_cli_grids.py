"""`riffle hist` of several fields, and with edges: as JSON, as rows and on a terminal."""

import re
import shlex

import numpy as np
import pytest
from cli_model import strict_json

X, CELL = np.linspace(-2, 2, 9), np.linspace(-256, 256, 9)
CASES = {
    "--field x,cell --bins 8 --range -2:2,-256:256": [X, CELL],
    "--field -x,energy --bins 8,2 --range -2:2,0.01:100 --log-axes energy": [X, [0.01, 1, 100]],
    "--log --field w,energy --bins 3,1 --range 0.2:1.6,1:9": [[0.2, 0.4, 0.8, 1.6], [1, 9]],
    "--field x,w --edges -1,0,0.5 --edges '' --bins 7 --range ,:": [[-1, 0, 0.5], np.r_[1:9] / 4],
    "--field x,w,cell --bins 8,1,2 --range -2:2,,-9:9 --weight -w": [X, [0.25, 2], [-9, 0, 9]],
    "--field w,x,cell --bins 1,8,8 --range :1,-2:2,-256:256": [[0.25, 1], X, CELL],
}


def column(records, name):
    return (-1 if name.startswith("-") else 1) * records[name.lstrip("-")].astype(float)


@pytest.mark.parametrize("options", CASES)
def test_json_and_rows_match_numpy(riffle, sample, tmp_path, options):
    command = ["hist", *shlex.split(options), sample.path, "--key-range", ":50"]
    answer = strict_json(riffle(*command, "--json").stdout)
    fields, edges = answer["fields"], answer["edges"]
    assert ",".join(fields) == command[command.index("--field") + 1]
    for actual, expected in zip(edges, CASES[options]):
        np.testing.assert_allclose(actual, expected, rtol=1e-7)
    riffle(*command, "-o", tmp_path / "bins.npy")
    rows = np.load(tmp_path / "bins.npy").reshape(3, *(len(axis) - 1 for axis in edges))

    for step, bins, (number, records) in zip(answer["steps"], rows, sample.steps.items()):
        records = records[records["energy"] <= 50]
        weights = column(records, "-w") if "--weight" in options else np.ones(len(records))
        counts, _ = np.histogramdd([column(records, f) for f in fields], edges, weights=weights)
        outside = weights.sum() - counts.sum()
        assert step == {"step": number, "counts": counts.tolist(), "outside": outside}
        assert (bins["count"] == counts).all() and (bins["step"] == number).all()
        for field, axis, index in zip(fields, edges, np.indices(counts.shape)):
            assert (bins[f"low({field})"] == np.take(axis, index)).all()
            assert (bins[f"high({field})"] == np.take(axis, index + 1)).all()


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_grid_is_the_same_in_any_memory(riffle, sample, form):
    command = ["hist", sample.path, "--field", "x,cell,w", "--bins", "61,53,47", "--step", 0, *form]
    assert riffle(*command, "--memory", "4MiB").stdout == riffle(*command).stdout


def test_edges_for_one_field(riffle, sample):
    result = riffle("hist", sample.path, "--field", "x", "--edges", "-1,0,2", "--step", 0)
    low, high = np.histogram(sample.steps[0]["x"], [-1, 0, 2])[0]
    assert result.stdout == f"step,low,high,count\n0,-1,0,{low}\n0,0,2,{high}\n"


@pytest.mark.parametrize("third", [False, True])
def test_a_terminal_gets_a_map_whose_legend_is_true(on_terminal, sample, third):
    options = ["--field", "x,cell" + third * ",w", "--range", "-4:4,-256:256" + third * ","]
    options += ["--bins", 8, "--step", 0]
    text = on_terminal("stdout", "hist", sample.path, *options, columns=50)
    assert max(map(len, text.splitlines())) <= 50
    assert ("Summed over w" in text) == third
    legend = {" ": (0, 0)}
    for shade, low, high in re.findall(r"\[(.)\] (\d+)(?: to (\d+))?", text):
        legend[shade] = (int(low), int(high or low))
    rows = [line[8:].ljust(40) for line in text.splitlines()[2:26]]
    records = sample.steps[0]
    counts = np.histogram2d(records["x"], records["cell"], [2 * X, CELL])[0]
    for (i, j), count in np.ndenumerate(counts):
        low, high = legend[rows[23 - 3 * j][5 * i]]
        assert low <= count <= high
    rule, labels, title = text.splitlines()[26:29]
    assert rule[labels.index("0")] == "+" and labels.index("0") == 8 + 20 and title.strip() == "x"


@pytest.mark.parametrize("form", ["", "--json", "--bars", "--field x,w", "--range 0:", "-o a.svg"])
def test_made_up_bins_are_mentioned(riffle, sample, tmp_path, form):
    command = ["hist", sample.path, *form.split()]
    assert "span is arbitrary" in riffle(*command, "--where", "x > 99", cwd=tmp_path).stderr
    assert "arbitrary" not in riffle(*command, cwd=tmp_path).stderr


def test_given_bins_are_not_made_up(riffle, sample):
    assert riffle("hist", sample.path, "--where", "x > 99", "--range", "0:1").stderr == ""
