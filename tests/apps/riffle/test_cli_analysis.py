"""top, quantile, hist and track."""

import math
from fractions import Fraction

import numpy as np
import pytest
from cli_model import assert_rows, assert_same_records, csv_cells, parse_rows, strict_json


def highest(rows, count, sign=1):
    rows = rows[~np.isnan(rows["energy"])]
    return rows[np.argsort(-sign * rows["energy"])[:count]]


@pytest.mark.parametrize("options, sign", [([], 1), (["--lowest"], -1)])
def test_top_answers_for_each_step(riffle, sample, options, sign):
    parts = [highest(sample.rows(lambda r: r["x"] < 1, [step]), 25, sign) for step in sample.steps]
    expected = np.concatenate(parts)
    text = riffle("top", sample.path, "-n", 25, "--where", "x < 1", *options).stdout
    assert parse_rows(text, expected.dtype).tobytes() == expected.tobytes()


def test_top_of_more_than_there_is_skips_only_nan(riffle, sample):
    expected = sample.rows(lambda r: ~np.isnan(r["energy"]), [100])
    text = riffle("top", sample.path, "-n", "1M", "--step", 100).stdout
    assert_same_records(parse_rows(text, expected.dtype), expected)


def test_quantiles_are_exact(riffle, sample):
    fractions = ["0", "0.25", "0.5", "0.99", "1"]
    expected = []
    for step, records in sample.steps.items():
        keys = np.sort(records["energy"][~np.isnan(records["energy"])])
        for q in fractions:
            expected.append((step, float(q), keys[max(math.ceil(Fraction(q) * len(keys)), 1) - 1]))
    dtype = np.dtype([("step", "<i8"), ("quantile", "<f8"), ("energy", "<f4")])
    text = riffle("quantile", sample.path, *fractions).stdout
    assert parse_rows(text, dtype).tolist() == expected


@pytest.mark.parametrize(
    "options, field, edges, weight",
    [
        (["--bins", 8, "--range", "-2:6"], "energy", np.linspace(-2, 6, 9), None),
        (["--log", "--bins", 4, "--range", "0.01:100"], "energy", np.logspace(-2, 2, 5), None),
        (["--field", "x", "--range", "-1:1", "--weight", "w"], "x", np.linspace(-1, 1, 21), "w"),
    ],
)
def test_hist_matches_numpy(riffle, sample, options, field, edges, weight):
    text = riffle("hist", sample.path, "--json", "--where", "cell > -200", *options).stdout
    histogram = strict_json(text)
    np.testing.assert_allclose(histogram["edges"], edges, atol=1e-12)
    expected = []
    for step, records in sample.steps.items():
        records = records[records["cell"] > -200]
        values = records[field].astype(float)
        weights = records[weight].astype(float) if weight else np.ones(len(values), int)
        inside = (values >= edges[0]) & (values <= edges[-1])
        counts, _ = np.histogram(values[inside], histogram["edges"], weights=weights[inside])
        outside = {"below": values < edges[0], "above": values > edges[-1], "nan": np.isnan(values)}
        sums = {name: weights[mask].sum() for name, mask in outside.items()}
        expected.append({"step": step, "counts": counts.tolist(), **sums})
    assert histogram["steps"] == expected


def test_hist_spans_the_finite_keys_by_default(riffle, sample):
    keys = sample.rows(lambda r: np.isfinite(r["energy"]))["energy"]
    edges = strict_json(riffle("hist", sample.path, "--json").stdout)["edges"]
    assert (len(edges), edges[0], edges[-1]) == (21, keys.min(), keys.max())


def test_hist_gives_rows_to_a_pipe_and_bars_to_a_terminal(riffle, on_terminal, sample):
    command = ["hist", sample.path, "--step", 0, "--bins", 2, "--range", "0:8"]
    (step,) = strict_json(riffle(*command, "--json").stdout)["steps"]
    first, second = step["counts"]

    piped = riffle(*command)
    assert piped.stdout == f"step,low,high,count\n0,0,4,{first}\n0,4,8,{second}\n"
    assert f"{step['below']:,} below, {step['above']:,} above, 3 nan" in piped.stderr

    lines = on_terminal("stdout", *command).splitlines()
    assert lines == riffle(*command, "--bars").stdout.splitlines()
    assert lines[2].split()[:3] == ["0", "4", f"{first:,}"]
    assert lines[3].count("#") == round(lines[2].count("#") * second / first)
    assert lines[-1].split() == ["nan", "3"]
    assert max(map(len, lines)) < 80


def having(ids):
    return lambda records: np.isin(records["id"], np.array(ids, "<u8"))


def test_track_orders_by_id_and_then_step(riffle, sample):
    ids = [2**64 - 1, 2998, 4, 4]
    result = riffle("track", sample.path, "--ids", ",".join(map(str, ids)))
    assert_rows(result.stdout, sample.rows(having(ids)), order=["id", "step"])
    assert result.stderr == ""


def test_track_says_how_many_it_never_found(riffle, sample):
    result = riffle("track", sample.path, "--ids", "-1,4,5,2998", "--step", "100:")
    assert_rows(result.stdout, sample.rows(having([4]), [100, 250]), order=["id", "step"])
    assert "3 of 4 IDs never found in the chosen steps" in result.stderr


@pytest.mark.parametrize("option, value", [("--where", "x > 99"), ("--range", "1e29:1e30")])
def test_track_tells_filtered_ids_from_absent_ones(riffle, sample, option, value):
    assert riffle("track", sample.path, "--ids", "4,5,2998", option, value).stderr.splitlines() == [
        "riffle: 1 of 3 IDs never found",
        f"riffle: 2 of 3 IDs found, but with no record that passes {option}",
    ]


def test_track_says_that_ids_repeat_within_a_step(riffle, write_sample):
    dtype = [("energy", "<f4"), ("id", "<i8")]
    steps = {0: [(1, 7), (2, 8), (3, 7), (4, 9)], 1: [(1, 7), (2, 8), (3, 9)]}
    steps = {step: np.array(rows, dtype) for step, rows in steps.items()}
    twice = write_sample(steps, "--key", "energy", "--id", "id", ranks=2)
    result = riffle("track", twice.path, "--ids", "7,8", "--fields", "id")
    assert result.stdout.split() == ["id", "7", "7", "7", "8", "8"]
    assert "1 of 2 IDs found more than once in a step: IDs repeat within a step" in result.stderr
    assert riffle("track", twice.path, "--ids", "8,9").stderr == ""


def test_track_takes_signed_ids(riffle, odd_sample):
    result = riffle("track", odd_sample.path, "--ids", f"-4,2,{2**64 - 1}", "--fields", "label")
    assert csv_cells(result.stdout) == [["label"], ["-4"], ["2"]]
    assert "1 of 3 IDs never found" in result.stderr


def test_track_reads_any_text_that_query_prints(riffle, odd_sample):
    rows = riffle("query", odd_sample.path, "--fields", "note,label", text=False).stdout
    found = riffle("track", odd_sample.path, "--ids-from", "-", "--fields", "label", input=rows)
    assert found.stdout.split()[1:] == [b"%d" % label for label in range(-4, 4)]


def test_top_pipes_into_track(run, bin_dir, sample):
    pipe = '"$0" top "$1" -n 100 --step last | "$0" track "$1" --ids-from -'
    result = run("bash", "-o", "pipefail", "-c", pipe, bin_dir / "riffle", sample.path)
    ids = highest(sample.steps[250], 100)["id"]
    assert_rows(result.stdout, sample.rows(having(ids)), order=["id", "step"])
