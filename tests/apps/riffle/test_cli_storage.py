"""The options layout, weight, precision and compression, from the replay to the answer."""

import numpy as np
import pytest
from cli_model import assert_rows, csv_cells, make_particles, parse_rows, strict_json

RECORDS = make_particles(4, 60_000)


def last_step(riffle, path):
    return strict_json(riffle("info", path, "--json").stdout)["steps"][-1]


def bytes_read(riffle, *command):
    return strict_json(riffle(*command, "--explain").stderr.splitlines()[-1])["bytes_read"]


@pytest.fixture(scope="module")
def rows(write_sample):
    return write_sample({0: RECORDS}, "--key", "energy", ranks=2)


@pytest.fixture(scope="module")
def columns(write_sample):
    options = "--layout", "columns", "--weight", "w"
    return write_sample({0: RECORDS}, "--key", "energy", *options, ranks=2)


def test_columns_give_the_same_rows_and_read_only_what_is_named(riffle, rows, columns):
    assert_rows(riffle("query", columns.path).stdout, columns.rows())
    question = "--count", "--where", "cell > 0"
    assert int(riffle("query", columns.path, *question).stdout) == (RECORDS["cell"] > 0).sum()
    assert bytes_read(riffle, "query", columns.path, *question) < RECORDS["cell"].nbytes
    assert bytes_read(riffle, "query", rows.path, *question) > RECORDS.nbytes / 2


def test_info_shows_what_each_field_takes(riffle, columns):
    step = last_step(riffle, columns.path)
    assert (step["layout"], step["weight"], step["compression"]) == ("columns", "w", "auto")
    each = dict(zip(RECORDS.dtype.names, np.array(step["field_bytes"]) / len(RECORDS)))
    # Eight weights take three bits, 600 cells ten, and random doubles hardly shrink.
    assert 3 / 8 <= each["w"] < 0.5 and 10 / 8 <= each["cell"] < 1.3 and 7 < each["x"] < 8.1
    assert sum(step["field_bytes"]) < step["stored_bytes"]
    text = riffle("info", columns.path).stdout
    (line,) = [line for line in text.splitlines() if line.split()[:1] == ["cell"]]
    assert line.endswith(f" {each['cell']:.2f} B a record")
    assert "layout=columns" in text and "weight=w" in text


def test_info_names_the_steps_that_differ(riffle, replay, tmp_path):
    common = "--synthetic", "vpic", "--records", 100, "--steps", 3, "-o", tmp_path / "d"
    replay(1, *common, "--step", 0, "--precision", "ux:4bits")
    replay(1, *common, "--step", "1:", "--if-exists", "append", "--layout", "columns")
    text = riffle("info", tmp_path / "d").stdout
    assert "precision=ux:4bits (step 0)" in text and "layout=columns (2 steps from 1 to 2)" in text


def test_weighted_quantiles_match_a_running_sum(riffle, rows, columns):
    ordered = np.sort(RECORDS[~np.isnan(RECORDS["energy"])], order="energy")
    running = np.cumsum(ordered["w"], dtype=float)
    fractions = np.array([0, 0.125, 0.5, 0.75, 1])
    expected = ordered["energy"][np.searchsorted(running, fractions * running[-1])]
    for sample in rows, columns:
        text = riffle("quantile", sample.path, *fractions, "--weight", "w").stdout
        assert [np.float32(row[2]) for row in csv_cells(text)[1:]] == expected.tolist()


@pytest.mark.parametrize("weight, cause", [("x", "negative"), ("tag", "tag")])
def test_quantiles_refuse_what_is_no_weight(riffle, rows, weight, cause):
    result = riffle("quantile", rows.path, 0.5, "--weight", weight, status=2)
    assert cause in result.stderr


def test_a_weighted_spectrum_reads_no_more_than_it_must(riffle, rows, columns):
    whole = "--weight", "w", "--bins", 4, "--range", "0.1:10", "--json"
    assert riffle("hist", columns.path, *whole).stdout == riffle("hist", rows.path, *whole).stdout
    assert bytes_read(riffle, "hist", columns.path, *whole) < RECORDS.nbytes / 50
    assert bytes_read(riffle, "hist", rows.path, *whole) > RECORDS.nbytes / 2
    tail = "--weight", "w", "--range", "100:1000"
    assert bytes_read(riffle, "hist", rows.path, *tail) < RECORDS.nbytes / 20


def test_precision_rounds_only_what_it_names(riffle, write_sample, rows):
    sample = write_sample({0: RECORDS}, "--key", "energy", "--precision", "x: 1e-3")
    step = last_step(riffle, sample.path)
    assert step["precision"] == "x:0.001"
    assert step["field_bytes"][2] < last_step(riffle, rows.path)["field_bytes"][2] / 4
    assert "precision=x:0.001" in riffle("info", sample.path).stdout
    expected = np.sort(sample.rows(), order="id")
    found = np.sort(parse_rows(riffle("query", sample.path).stdout, expected.dtype), order="id")
    assert 0 < np.abs(found["x"] - expected["x"]).max() <= 1e-3
    found["x"] = expected["x"]
    assert found.tobytes() == expected.tobytes()


@pytest.mark.parametrize("options, layout", [([], "columns"), (["--layout", "rows"], "rows")])
def test_compact_keeps_the_weight_and_by_default_the_layout(
    riffle, columns, tmp_path, options, layout
):
    out = tmp_path / "sorted.riffle"
    riffle("compact", columns.path, "-o", out, *options)
    step = last_step(riffle, out)
    assert (step["layout"], step["weight"]) == (layout, "w")
    assert_rows(riffle("query", out).stdout, columns.rows())
    assert "intact" in riffle("verify", out).stdout
