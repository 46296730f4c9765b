"""Further indexes and the planner, from the replay to the answer."""

import numpy as np
import pytest
from cli_model import assert_rows, make_particles, strict_json

RECORDS = make_particles(5, 200_000)
NARROW = "x >= 0.5 and x < 0.5005"


def explained(riffle, *command):
    result = riffle(*command, "--explain")
    return result.stdout, strict_json(result.stderr.splitlines()[-1])


@pytest.fixture(scope="module")
def indexed(write_sample):
    options = "--key", "energy", "--id", "id", "--weight", "w", "--index", " cell, x,x,energy,"
    return write_sample({0: RECORDS}, *options, ranks=3)


def test_info_has_the_indexes_and_their_balance(riffle, indexed):
    (step,) = strict_json(riffle("info", indexed.path, "--json").stdout)["steps"]
    assert step["index"] == "x,cell"
    loads = np.reshape(step["index_owner_records"], (2, 3))
    assert (loads.sum(axis=1) == len(RECORDS)).all()
    assert loads.max() <= 1.05 * loads.mean()
    assert "x,cell" in riffle("info", indexed.path).stdout


def test_explain_says_which_way_and_why(riffle, indexed):
    expected = indexed.rows(lambda records: (records["x"] >= 0.5) & (records["x"] < 0.5005))
    read = {}
    for plan, way, reason in [
        ("auto", "index of x", "costs an estimated"),
        ("scan", "scan", "the option plan says so"),
    ]:
        text, cost = explained(riffle, "query", indexed.path, "--where", NARROW, "--plan", plan)
        assert_rows(text, expected)
        (line,) = cost["plan"]
        assert line.startswith(f"step 0: {way}: ") and reason in line
        read[plan] = cost["bytes_read"]
    assert read["auto"] < read["scan"] / 10
    assert "auto" in riffle("query", indexed.path, "--plan", "fast", status=2).stderr


def test_summaries_of_an_indexed_field_read_little_of_the_step(riffle, indexed):
    by_x = RECORDS[np.argsort(RECORDS["x"])]
    running = np.cumsum(by_x["w"], dtype=float)
    median = by_x["x"][np.searchsorted(running, running[-1] / 2)]
    edges = [-1, 0, 0.25, 3]
    counts = np.histogram(RECORDS["x"], edges, weights=RECORDS["w"].astype(float))[0]
    for command, expected in [
        (["query", "--count", "--where", "cell < 7"], [(RECORDS["cell"] < 7).sum()]),
        (["quantile", 0.5, "--field", "x", "--weight", "w"], [median]),
        (["hist", "--field", "x", "--weight", "w", "--edges=-1,0,0.25,3"], counts),
        (["top", "-n", 5, "--by", "x", "--fields", "x"], by_x["x"][:-6:-1]),
    ]:
        text, cost = explained(riffle, command[0], indexed.path, *command[1:])
        lines = text.splitlines()[-len(expected):]
        assert [float(line.split(",")[-1]) for line in lines] == list(expected)
        assert cost["bytes_read"] < RECORDS.nbytes / 50, cost


def test_a_copy_keeps_adds_or_drops_them(riffle, indexed, tmp_path):
    for name, options in [("x,cell", []), ("w", ["--index", "w"]), (None, ["--index", "none"])]:
        out = tmp_path / str(name)
        riffle("compact", indexed.path, "-o", out, *options)
        riffle("verify", out)
        assert strict_json(riffle("info", out, "--json").stdout)["steps"][0].get("index") == name
