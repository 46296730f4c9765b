"""Every query gives what NumPy computes from the same records."""

import json
import math

import numpy as np
import pytest
from particles import RECORD, STEPS, assert_same_rows, join, select
from record_files import keys_alone, replay_records

import riffle


def has_key(records):
    return ~np.isnan(records["energy"])


def test_all_records_come_back_in_order(dataset, steps):
    assert_same_rows(dataset.query(), select(steps))


@pytest.mark.parametrize(
    "bounds, low, high",
    [
        ((1, 2), 1, 2),
        ([0.1, 0.7], 0.1, 0.7),
        (np.array([0.1, 0.7], "f4"), 0.1, 0.7),
        ((None, 0), 0, 0),
        ((100.0, None), 100, np.inf),
        ((-math.inf, math.inf), 0, np.inf),
        ("3:4", 3, 4),
        ((1e30, 1e31), 1e30, 1e31),
    ],
)
def test_range(dataset, steps, bounds, low, high):
    low, high = np.float32(low), np.float32(high)
    expected = select(steps, lambda r: (r["energy"] >= low) & (r["energy"] <= high))
    assert_same_rows(dataset.query(range=bounds), expected)
    assert dataset.count(range=bounds) == len(expected["id"])


def test_a_returned_key_finds_its_record(dataset):
    for key in dataset.top(5, step="last")["energy"]:
        assert dataset.query(step="last", range=(key, key))["energy"].tolist() == [key]


@pytest.mark.parametrize(
    "step, numbers",
    [
        (0, [0]),
        (np.int64(10), [10]),
        (np.array(20), [20]),
        ("last", [300]),
        ((5, 20), [10, 20]),
        ((20, None), [20, 300]),
        ([0, 300], [0, 300]),
        (["last", 20, 20], [20, 300]),
        (np.array([300, 0]), [0, 300]),
        (range(0, 21, 20), [0, 20]),
        ("0,300", [0, 300]),
        ("20:300:280", [20, 300]),
    ],
)
def test_steps(dataset, steps, step, numbers):
    assert_same_rows(dataset.query(step=step), select({n: steps[n] for n in numbers}))


def test_where_fields_limit_and_unordered(dataset, steps):
    expected = select(steps, lambda r: (r["x"] > 1) & (r["n_i1"] <= 0))
    where = "x > 1 and n_i1 <= 0"
    assert_same_rows(dataset.query(where=where), expected)
    assert_same_rows(dataset.query(where=where, unordered=True), expected, order=["step"])
    assert list(dataset.query(fields=["x", "time", "step"], limit=0)) == ["x", "time", "step"]
    limited = dataset.query(where=where, fields="energy", limit=700)
    assert list(limited) == ["energy"]
    np.testing.assert_array_equal(limited["energy"], expected["energy"][:700])


def test_shards_divide_the_rows(dataset, steps):
    shards = [dataset.query(shard=(index, 3)) for index in range(3)]
    assert_same_rows(join(shards), select(steps), order=[])
    assert [dataset.count(shard=(i, 3)) for i in range(3)] == [len(s["id"]) for s in shards]


@pytest.mark.parametrize("size", [997, sum(STEPS.values()), 10**12])
def test_batches_have_the_size_asked_for(dataset, steps, size):
    batches = list(dataset.batches(size))
    whole, rest = divmod(sum(STEPS.values()), size)
    assert [len(batch["id"]) for batch in batches] == [size] * whole + [rest] * (rest > 0)
    assert_same_rows(join(batches), select(steps))


def test_no_match_gives_no_batch(dataset):
    assert list(dataset.batches(range=(-2, -1))) == []


def test_top(dataset, steps):
    assert_same_rows(dataset.top(40), select(steps, has_key, lambda r: r[::-1][:40]))
    assert_same_rows(
        dataset.top(3, lowest=True, range=(1, None), where="x < 0"),
        select(steps, lambda r: (r["energy"] >= 1) & (r["x"] < 0), lambda r: r[:3]),
    )


def test_quantile(dataset, steps):
    fractions = [0, 0.25, 0.5, 1]

    def at_fractions(records):
        return records[[max(math.ceil(q * len(records)), 1) - 1 for q in fractions if len(records)]]

    expected = select(steps, has_key, at_fractions)
    result = dataset.quantile(fractions)
    assert list(result) == ["step", "quantile", "energy"]
    assert result["quantile"].tolist() == fractions * 3
    for name in ("step", "energy"):
        np.testing.assert_array_equal(result[name], expected[name])
    assert dataset.quantile(0.5, step=0)["energy"].tolist() == [expected["energy"][2]]


def test_top_and_quantile_of_an_expression(dataset, steps):
    size = np.sort(np.abs(steps[0]["x"]))
    define = {"size": "abs(x)"}
    top = dataset.top(5, by="size", define=define, step=0, fields="size")
    assert top["size"].tolist() == size[::-1][:5].tolist()
    assert dataset.top(1, by="x", lowest=True, step=0)["x"] == steps[0]["x"].min()
    assert dataset.quantile(0.5, field="size", define=define, step=0)["size"] == size[14_999]
    running = np.cumsum(steps[0]["n_u1"][np.argsort(np.abs(steps[0]["x"]))], dtype="f8")
    weighted = dataset.quantile(0.25, field="abs(x)", weight="n_u1", step=0)
    assert weighted["abs(x)"] == size[np.searchsorted(running, running[-1] / 4)]


@pytest.mark.parametrize(
    "count",
    [
        lambda d, **how: d.count(**how),
        lambda d, **how: len(d.query(**how)["id"]),
        lambda d, **how: sum(len(batch["id"]) for batch in d.batches(1000, **how)),
        lambda d, **how: len(d.top(10**6, by="x", **how)["id"]),
        lambda d, **how: len(set(d.quantile(np.linspace(0, 1, 2000), field="x", **how)["x"])),
        lambda d, **how: d.hist("x", **how).counts.sum(),
        lambda d, **how: d.hist(["x", "far"], **how).counts.sum(),
        lambda d, **how: d.stats("far", **how).count.sum(),
        lambda d, **how: len(d.track(d.query(step=0)["id"], **how)["id"]),
        lambda d, **how: d.tracks(d.query(step=0)["id"], **how).present.sum(),
    ],
)
def test_every_question_takes_definitions_and_a_sample(dataset, steps, count):
    define = {"shift": -1.5, "times": np.int64(2), "far": "times * (x + shift)"}
    how = {"step": [0], "define": define, "where": "far > 1"}
    far = steps[0]["id"][steps[0]["x"] > 2]
    assert count(dataset, **how) == len(far)
    sampled = dataset.query(step=300, sample=0.25, seed=3)["id"]
    assert count(dataset, sample=0.25, seed=3, **how) == np.isin(far, sampled).sum()


def test_a_seed_picks_a_sample(dataset):
    one, other = (set(dataset.query(step=0, sample=0.1, seed=n)["id"]) for n in (0, 2**64 - 1))
    assert one == set(dataset.query(step=0, sample=0.1)["id"])
    assert 2800 < len(one) < 3200 and 230 < len(one & other) < 370


def test_quantile_with_weights(dataset, steps):
    ordered = np.sort(steps[0][has_key(steps[0])], order="energy")
    running = np.cumsum(ordered["n_u1"], dtype="f8")
    expected = ordered["energy"][np.searchsorted(running, running[-1] * np.array([0.25, 0.5]))]
    result = dataset.quantile([0.25, 0.5], weight="n_u1", step=0)
    assert result["energy"].tolist() == expected.tolist()


def test_hist_can_leave_out_what_is_outside(dataset):
    whole, inside = (
        dataset.hist(range=(50, 500), weight="n_u1", step=0, outside=outside)
        for outside in (True, False)
    )
    assert inside.counts.tolist() == whole.counts.tolist()
    assert whole.below[0] > 0 == inside.below[0] == inside.above[0] == inside.nan[0]


def test_hist_of_the_key(dataset, steps):
    hist = dataset.hist(bins=8, range=(1 / 16, 16), log=True)
    assert (hist.field, hist.steps.tolist()) == ("energy", list(STEPS))
    np.testing.assert_allclose(hist.edges, 2.0 ** np.arange(-4, 5))
    for index, records in enumerate(steps.values()):
        keys = records["energy"].astype("f8")
        assert hist.counts[index].tolist() == np.histogram(keys, hist.edges)[0].tolist()
        outside = [(keys < 1 / 16).sum(), (keys > 16).sum(), np.isnan(keys).sum()]
        assert [hist.below[index], hist.above[index], hist.nan[index]] == outside


def test_hist_of_a_field_with_weights(dataset, steps):
    hist = dataset.hist("x", bins=5, weight="n_u1", step="last", key_range=(1, None))
    records = steps[300][steps[300]["energy"] >= 1]
    expected, _ = np.histogram(records["x"], hist.edges, weights=records["n_u1"].astype("f8"))
    assert hist.counts.tolist() == [expected.tolist()]
    assert hist.counts.sum() == records["n_u1"].sum()


def test_one_step_and_one_bin_are_still_arrays(dataset):
    hist = dataset.hist(bins=1, step=0)
    assert (hist.counts.shape, hist.steps.shape, hist.nan.shape) == ((1, 1), (1,), (1,))


WANTED = [2**64 - 1, 2**64 - 3, 2**64 - 40_000]


@pytest.mark.parametrize(
    "ids, missing",
    [
        (WANTED, 0),
        (np.array(WANTED, "u8")[::-1], 0),
        (np.array(WANTED, object), 0),
        (set(WANTED), 0),
        (WANTED + [5, -1, 2**64], 3),
    ],
)
def test_track_keeps_ids_exact(dataset, steps, ids, missing):
    expected = select(steps, lambda r: np.isin(r["id"], np.array(WANTED, "u8")))
    order = np.lexsort((expected["step"], expected["id"]))
    result = dataset.track(ids)
    assert_same_rows(result, {n: c[order] for n, c in expected.items()}, order=["id", "step"])
    assert result.stats["ids_not_found"] == missing


def test_track_tells_filtered_ids_from_absent_ones(dataset):
    stats = dataset.track(WANTED + [5, -1], where="x > 1e30").stats
    assert (stats["ids_not_found"], stats["ids_filtered_out"], stats["ids_repeated"]) == (5, 3, 0)


def test_track_of_one_id_and_of_none(dataset):
    assert dataset.track(2**64 - 1)["step"].tolist() == [0, 20, 300]
    assert dataset.track(np.uint64(2**64 - 1), step=20)["step"].tolist() == [20]
    assert dataset.track([])["step"].size == 0
    assert dataset.track(np.array([-1], "i4"))["step"].size == 0


@pytest.mark.parametrize(
    "dtype, keys",
    [("u8", [0, 2**63, 2**63 + 1, 2**64 - 2, 2**64 - 1]), ("i8", [-(2**63), 1 - 2**63, -1, 2**62])],
)
def test_integer_keys_are_exact(replay, tmp_path, dtype, keys):
    path = replay_records(replay, tmp_path / "d", {1: keys_alone(keys, dtype)}, "--id", "key")
    dataset = riffle.open(path)
    for key in keys:
        assert dataset.query(range=(key, key))["key"].tolist() == [key]
        assert dataset.track([key, 2**70])["key"].tolist() == [key]
        assert dataset.count(range=(None, float(key))) == sum(k <= float(key) for k in keys)
    assert dataset.step_info(1)["key_max"] == keys[-1]


def test_description(dataset, steps, path):
    assert (dataset.key, dataset.id, dataset.path) == ("energy", "id", str(path))
    assert [(f.name, f.dtype) for f in dataset.fields.values()] == [
        (name, RECORD[name]) for name in RECORD.names
    ]
    assert dataset.steps.tolist() == list(STEPS)
    assert dataset.info()["records"].tolist() == list(STEPS.values())
    last = dataset.step_info("last")
    assert (last["step"], last["ranks"], last["owner_records"].sum()) == (300, 3, STEPS[300])
    assert last["key_max"] == np.nanmax(steps[300]["energy"])


def test_pandas_takes_the_columns(dataset, steps):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(dataset.query(step=0))
    assert list(frame.columns) == ["step", *RECORD.names]
    assert sorted(frame["id"].tolist()) == sorted(steps[0]["id"].tolist())
    assert dataset.track(frame["id"].tail(3), step=0)["id"].tolist() == sorted(frame["id"].tail(3))


def test_real_vpic_output(replay, sample_data, tmp_path):
    replay(4, sample_data / "vpic-sheet", "-o", tmp_path / "sheet")
    dataset = riffle.open(tmp_path / "sheet")
    for step in json.loads((sample_data / "expected.json").read_text())["vpic-sheet"]["steps"]:
        assert dataset.top(1, step=step["step"])["energy"] == np.float32(step["key_max"])
        for bounds, count in step["counts"].items():
            assert len(dataset.query(step=step["step"], range=bounds)["x"]) == count


def test_times_and_attributes(replay, tmp_path):
    dump = tmp_path / "atoms.lammpstrj"
    dump.write_text(
        "ITEM: UNITS\nmetal\nITEM: TIME\n0.25\nITEM: TIMESTEP\n5\nITEM: NUMBER OF ATOMS\n1\n"
        "ITEM: BOX BOUNDS pp pp ff\n0 1\n0 2\n0 3\nITEM: ATOMS id x\n1 0.5\n"
    )
    replay(1, dump, "-o", tmp_path / "d", "--key", "x")
    dataset = riffle.open(tmp_path / "d")
    assert dataset.attributes["units"] == "metal"
    assert dataset.times.tolist() == [0.25]
    assert dataset.step_attributes("last")["box_bounds"].tolist() == [0, 1, 0, 2, 0, 3]


def test_a_quantile_keeps_a_field_that_is_named_as_a_column(dataset):
    assert list(dataset.quantile(0.5, field="step")) == ["step", "quantile", "step_value"]
    rows = dataset.quantile(0.5, field="quantile", define={"quantile": 7}, step=0)
    assert (rows["quantile"].tolist(), rows["quantile_value"].tolist()) == ([0.5], [7])


def test_the_option_plan_chooses_the_way(path, steps):
    ids = steps[300]["id"][:3]
    expected = select({300: steps[300]}, lambda records: np.isin(records["id"], ids))
    for plan, way in [(None, "ID index"), ("scan", "scan")]:
        with riffle.open(path, plan=plan) as dataset:
            rows = dataset.track(ids, step=300)
        assert_same_rows(rows, expected, order=())
        assert rows.stats["plan"].startswith(f"step 300: {way}: ")
