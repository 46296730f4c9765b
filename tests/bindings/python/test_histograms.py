"""Histograms of several fields, and with given edges, equal numpy.histogramdd."""

import pickle

import numpy as np
import pytest
from particles import STEPS

import riffle

UNEVEN = [-2, -0.1, 0, 0.5, 3]
XE = ["x", "energy"]


def assert_counts(grid, steps, weight=None):
    for step, counts, outside in zip(grid.steps, grid.counts, grid.outside, strict=True):
        records = steps[step]
        weights = records[weight].astype("f8") if weight else np.ones(len(records))
        values = [records[name].astype("f8") for name in grid.fields]
        expected, _ = np.histogramdd(values, grid.edges, weights=weights)
        np.testing.assert_array_equal(counts, expected)
        assert outside == weights.sum() - expected.sum()


@pytest.mark.parametrize(
    "arguments, edges",
    [
        (
            {"bins": (4, 3), "range": [(-2, 2), (1, 1000)], "log": (False, True)},
            [[-2, -1, 0, 1, 2], [1, 10, 100, 1000]],
        ),
        ({"bins": 2, "range": (1, 4), "log": True}, [[1, 2, 4]] * 2),
        ({"bins": np.array([2, 1]), "range": "-1:1,0:8"}, [[-1, 0, 1], [0, 8]]),
        ({"bins": 1, "range": np.array([[-1, 1], [0, 8]])}, [[-1, 1], [0, 8]]),
        ({"bins": np.array(UNEVEN)}, [UNEVEN] * 2),
        ({"bins": [UNEVEN, 2], "range": [None, (0, 4)]}, [UNEVEN, [0, 2, 4]]),
        ({"edges": [None, None], "bins": 1, "range": (0, 4)}, [[0, 4]] * 2),
        ({"edges": UNEVEN}, [UNEVEN] * 2),
        ({"edges": [UNEVEN, range(3)]}, [UNEVEN, [0, 1, 2]]),
        ({"edges": [None, UNEVEN], "bins": 2, "range": (0, 4)}, [[0, 2, 4], UNEVEN]),
    ],
)
def test_ways_to_give_the_bins(dataset, steps, arguments, edges):
    grid = dataset.hist(XE, **arguments)
    assert (grid.fields, grid.steps.tolist(), grid.counts.dtype) == (XE, list(STEPS), "u8")
    assert [each.tolist() for each in grid.edges] == edges
    assert_counts(grid, steps)


@pytest.mark.parametrize("fields", [["x"], ("n_i1", "x"), ["x", "energy", "n_u2"]])
def test_weights_and_ranges_from_the_data(dataset, steps, fields):
    bins = (30, 41, 17)[: len(fields)]
    grid = pickle.loads(pickle.dumps(dataset.hist(fields, bins=bins, weight="n_i2")))
    assert grid.counts.shape == (len(STEPS), *bins)
    x = np.concatenate([records["x"] for records in steps.values()])
    assert grid.edges[fields.index("x")][[0, -1]].tolist() == [x.min(), x.max()]
    assert_counts(grid, steps, "n_i2")


@pytest.mark.parametrize("field", ["x", XE])
def test_shards_add_up(dataset, field):
    parts = [dataset.hist(field, shard=(index, 3)) for index in range(3)]
    assert all(part.counts.any() for part in parts)
    np.testing.assert_array_equal(sum(part.counts for part in parts), dataset.hist(field).counts)


@pytest.mark.parametrize("field, totals", [(None, ["below", "above", "nan"]), (XE, ["outside"])])
def test_results_add_up(dataset, field, totals):
    bins = {"range": (1, 2), "weight": "n_i1"}
    total = sum(dataset.hist(field, shard=(index, 3), **bins) for index in range(3))
    whole = dataset.hist(field, **bins)
    for name in ["counts", "edges", "steps", *totals]:
        np.testing.assert_array_equal(getattr(total, name), getattr(whole, name))
    assert (total.times.tolist(), total.stats["rows"]) == (list(STEPS), whole.stats["rows"])


@pytest.mark.parametrize("field", ["u", ["energy", "u"]])
@pytest.mark.parametrize(
    "other, cause",
    [
        ({"range": (0, 2)}, "the edges"),
        ({"bins": 3}, "the edges"),
        ({"step": 0}, "steps"),
        ({"weight": "x"}, "weight"),
        ({"define": {"u": "-x"}}, "the definition of u"),
    ],
)
def test_unlike_parts_are_refused(dataset, field, other, cause):
    given = {"range": (0, 1), "define": {"u": "x"}}
    with pytest.raises(riffle.InvalidArgumentError, match=f"differ in {cause}"):
        dataset.hist(field, **given) + dataset.hist(field, **given | other)


def test_log_takes_names_or_flags(dataset):
    for log in ("energy", ["energy"], np.array([False, True]), (0, 1)):
        assert dataset.hist(XE, log=log).log == [False, True]
    flags = [dataset.hist(log=log).log for log in ("energy", np.True_, 10, 0, None)]
    assert flags == [True, True, True, False, False]


@pytest.mark.parametrize("keyword", ["bins", "edges"])
def test_edges_of_one_field(dataset, steps, keyword):
    # A value on an edge shows whether the edges arrive unrounded.
    edges = np.sort(steps[0]["x"][:9])
    hist = dataset.hist("x", step=0, **{keyword: edges})
    assert hist.edges.tolist() == edges.tolist()
    assert hist.counts[0].tolist() == np.histogram(steps[0]["x"], edges)[0].tolist()
    assert hist.below[0] == (steps[0]["x"] < edges[0]).sum()


def test_a_histogram_can_be_made_from_its_first_eight_members():
    hist = riffle.Histogram("x", np.arange(3.0), np.array([7]), np.ones((1, 2)), 0, 0, 0, {})
    assert (hist.field, hist.unit, hist.log, hist.weight_field) == ("x", "", False, None)
