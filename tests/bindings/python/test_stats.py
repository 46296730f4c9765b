"""Moments, whole or combined from parts, equal NumPy's in extended precision."""

import pickle

import numpy as np
import pytest
from record_files import replay_records

import riffle

FIELDS = ["x", "far", "up", "down", "both", "hole"]
WEIGHTS = ["plain", "negative", "mixed", "sparse", "in pairs", "nearly"]
RECORD = np.dtype([(name, "f8") for name in ["key", *FIELDS, *WEIGHTS]])


def make_step(random, count):
    records = np.zeros(count, RECORD)
    records["key"] = np.arange(count)
    for name in FIELDS:
        records[name] = random.normal(0, 1, count)
    records["far"] += 1e9 + records["x"]
    records["up"][:1] = records["both"][:1] = np.inf
    records["down"][-1:] = records["both"][-1:] = -np.inf
    records["hole"][1:2] = np.nan
    records["plain"] = random.uniform(0.5, 2, count)
    records["negative"] = -records["plain"]
    records["mixed"] = random.normal(0.2, 1, count)
    records["sparse"] = records["key"] >= 1000
    # The first thousand cancel exactly, or but for a rounding error.
    records["in pairs"] = np.where(records["key"] < 1000, (-1) ** records["key"], 1)
    records["nearly"] = records["in pairs"] + 1e-13 * (records["key"] == 0)
    return records


@pytest.fixture(scope="module")
def records():
    random = np.random.default_rng(11)
    return {0: make_step(random, 3000), 1: make_step(random, 0), 2: make_step(random, 3)}


@pytest.fixture(scope="module")
def awkward(replay, records, tmp_path_factory):
    return riffle.open(replay_records(replay, tmp_path_factory.mktemp("stats") / "d", records))


def assert_moments(result, steps, weight):
    assert result.steps.tolist() == list(steps)
    for row, records in enumerate(steps.values()):
        values = np.array([records[name] for name in result.fields], np.longdouble)
        w = records[weight].astype(np.longdouble) if weight else np.ones(len(records))
        with np.errstate(all="ignore"):
            mean = (values * w).sum(axis=1) / w.sum()
            centred = values - mean[:, None]
            covariance = (centred * w) @ centred.T / w.sum()
        covariance[~np.isfinite(covariance)] = np.nan
        assert result.count[row] == len(records)
        assert result.nan[row].tolist() == np.isnan(values).sum(axis=1).tolist()
        np.testing.assert_allclose(result.weight[row], float(w.sum()), rtol=1e-12)
        np.testing.assert_allclose(result.mean[row], mean.astype("f8"), rtol=1e-15, atol=1e-12)
        # A part's mean of 1e9 is known to 1e-7. Sums of squares would be off by 100.
        np.testing.assert_allclose(result.covariance[row], covariance.astype("f8"), atol=2e-6)
        for ours, pick in ((result.min, np.fmin), (result.max, np.fmax)):
            np.testing.assert_array_equal(ours[row], pick.reduce(values, axis=1, initial=np.nan))


@pytest.mark.parametrize("weight", [None, *WEIGHTS])
@pytest.mark.parametrize(
    "parts",
    [
        [{}],
        [{"shard": (index, 7)} for index in range(7)],
        [{"range": keys} for keys in [(-2, -1), (0, 999), (1000, 1000), (1001, None), (-2, -1)]],
        # The first two cancel each other.
        [{"where": f"key < 1000 and key % 2 == {odd}"} for odd in (0, 1)] + [{"range": "1000:"}],
    ],
)
def test_parts_combine_to_the_whole(awkward, records, weight, parts):
    results = [awkward.stats(FIELDS, weight=weight, **part) for part in parts]
    results = pickle.loads(pickle.dumps(results))
    assert_moments(riffle.Stats.combine(iter(results)), records, weight)
    assert_moments(sum(reversed(results)), records, weight)
    assert sum(results).stats["rows"] == 3003


def test_integer_extremes_are_exact(dataset, steps):
    fields = ["id", "n_i8", "energy", "n_u1"]
    whole = dataset.stats(fields)
    for result in (whole, sum(dataset.stats(fields, shard=(i, 4)) for i in range(4))):
        for row, records in enumerate(steps.values()):
            if len(records) == 0:
                assert np.isnan([*result.min[row], *result.max[row]]).all()
                continue
            assert result.min[row].tolist() == [np.nanmin(records[n]).item() for n in fields]
            assert result.max[row].tolist() == [np.nanmax(records[n]).item() for n in fields]


def test_conveniences(dataset, steps):
    result = dataset.stats(["x", "2 * x"], step=[0, 300])
    spreads = [[steps[step]["x"].std() * factor for factor in (1, 2)] for step in (0, 300)]
    np.testing.assert_allclose(result.std, spreads, rtol=1e-12)
    assert (result.fields, result.times.tolist()) == (["x", "2 * x"], [0, 300])
    assert (result.min.dtype, dataset.stats().fields) == ("f8", ["energy"])


@pytest.mark.parametrize(
    "other, cause",
    [({"fields": "n_u1"}, "fields"), ({"step": 0}, "steps"), ({"weight": "n_u1"}, "weight")],
)
def test_unlike_parts_are_refused(dataset, other, cause):
    with pytest.raises(riffle.InvalidArgumentError, match=f"differ in {cause}"):
        dataset.stats("x") + dataset.stats(**{"fields": "x", **other})


def test_parts_may_differ_only_in_definitions_that_select(dataset):
    def part(inner, side):
        define = {"a": inner, "u": "2*a", "side": side}
        return dataset.stats("u", define=define, where="side * x > 0")

    assert (part("x", 1) + part("x", -1)).count.sum() == dataset.count()
    with pytest.raises(riffle.InvalidArgumentError, match="definition of a: 'x' and 'n_u1'"):
        part("x", 1) + part("x", -1) + part("n_u1", 1)


def test_nothing_cannot_be_combined():
    with pytest.raises(riffle.InvalidArgumentError, match="one or more"):
        riffle.Stats.combine([])
