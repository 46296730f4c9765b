"""A wrong argument or a damaged dataset raises the fitting exception, which names the cause."""

import pickle
import shutil

import numpy as np
import pytest
from particles import RECORD, STEPS

import riffle
from riffle import InvalidArgumentError, NotFoundError

XE = ["x", "energy"]


@pytest.mark.parametrize(
    "method, arguments, kind, cause",
    [
        ("query", {"fields": ["enrgy"]}, InvalidArgumentError, "did you mean 'energy'"),
        ("query", {"fields": []}, InvalidArgumentError, "fields is empty"),
        ("query", {"fields": [3]}, TypeError, "must be a str"),
        ("query", {"step": 299}, NotFoundError, "300"),
        ("query", {"step": 2**63}, InvalidArgumentError, "step must be from"),
        ("query", {"step": 1.5}, TypeError, "step must be an integer"),
        ("query", {"step": (0, 10, 20, 300)}, TypeError, "single steps go in a list"),
        ("query", {"step": (0, 10, 20)}, TypeError, r"as in \[0, 10, 20\].*A:B:STRIDE"),
        ("query", {"range": (np.ones(1), None)}, TypeError, "take one element"),
        ("query", {"fields": "x,id"}, InvalidArgumentError, "as a list"),
        ("stats", {"fields": "hypot(x, 1), x"}, InvalidArgumentError, r"list.*'hypot\(x, 1\)'"),
        ("hist", {"field": "x,energy"}, InvalidArgumentError, "as a list"),
        ("hist", {"field": XE, "log": "y"}, InvalidArgumentError, "'y' is not among"),
        ("hist", {"field": XE, "log": ["x", True]}, TypeError, "log must be True, False or"),
        ("hist", {"field": XE, "log": "false"}, InvalidArgumentError, "'false' is not among"),
        ("hist", {"field": XE, "log": 0.5}, TypeError, "log must be True, False or"),
        ("tracks", {"ids": {"id": np.arange(2)}}, TypeError, "pass the id column"),
        ("track", {"ids": np.zeros(2, RECORD)}, TypeError, "pass the id column"),
        ("query", {"step": []}, InvalidArgumentError, "step is empty"),
        ("query", {"step": [0, 299]}, NotFoundError, "no step 299"),
        ("query", {"step": range(0, 10**15, 10)}, NotFoundError, "no step 30"),
        ("query", {"step": np.array([0.0])}, TypeError, "step must be an integer"),
        ("query", {"define": "r=x"}, TypeError, "define must be a dict"),
        ("query", {"define": {"r": None}}, TypeError, "definition of r must be a str"),
        ("query", {"define": {"a": "b", "b": "x"}}, InvalidArgumentError, "'b'"),
        ("query", {"define": {"x": "1"}}, InvalidArgumentError, "'x'"),
        ("count", {"sample": 1.5}, InvalidArgumentError, "1.5"),
        ("count", {"sample": "1%"}, TypeError, "sample must be a number"),
        ("count", {"sample": 0.5, "seed": -1}, InvalidArgumentError, "seed must be from 0"),
        ("query", {"range": 3}, TypeError, "range must be a pair"),
        ("query", {"range": (1, 2, 3)}, TypeError, "range must be a pair"),
        ("query", {"range": ("a", 2)}, TypeError, "must be a number"),
        ("query", {"range": (np.nan, 2)}, InvalidArgumentError, "(?i)nan"),
        ("query", {"where": "y > 0"}, InvalidArgumentError, "'y'"),
        ("query", {"where": "x > 0\0 and x < 0"}, InvalidArgumentError, "NUL"),
        ("query", {"limit": -1}, InvalidArgumentError, "limit must be from 0"),
        ("count", {"shard": (3, 3)}, InvalidArgumentError, "shard"),
        ("batches", {"size": 0}, InvalidArgumentError, "size must be from 1"),
        ("batches", {"where": "y > 0"}, InvalidArgumentError, "'y'"),
        ("top", {"n": -1}, InvalidArgumentError, "n must be from 0"),
        ("quantile", {"q": 50}, InvalidArgumentError, "50"),
        ("hist", {"field": "tag"}, InvalidArgumentError, "tag"),
        ("hist", {"bins": 2.5}, TypeError, "bins must be an integer"),
        ("hist", {"bins": [1, 0]}, InvalidArgumentError, "rise"),
        ("hist", {"edges": []}, InvalidArgumentError, "edge"),
        ("hist", {"edges": 3}, TypeError, "edges must be a sequence"),
        ("hist", {"edges": [0, 1], "bins": 5}, InvalidArgumentError, "edges fix the bins"),
        ("hist", {"log": (False, False)}, TypeError, "for one field"),
        ("hist", {"field": ["x"] * 4}, InvalidArgumentError, "1 to 3 fields, not 4"),
        ("hist", {"field": XE, "bins": (2, 3, 4)}, InvalidArgumentError, "3 values for 2 fields"),
        ("hist", {"field": XE, "range": [(0, 1)]}, InvalidArgumentError, "1 values for 2 fields"),
        ("hist", {"field": XE, "bins": 16384}, InvalidArgumentError, "limit"),
        ("hist", {"field": ["x", None]}, TypeError, "must be a str"),
        ("stats", {"fields": ["x", "tag"]}, InvalidArgumentError, "tag"),
        ("stats", {"weight": "w"}, InvalidArgumentError, "weight"),
        ("top", {"n": 1, "by": "tag"}, InvalidArgumentError, "tag"),
        ("tracks", {"ids": 1, "unwrap": {"y": 1}}, InvalidArgumentError, "'y' is not among"),
        ("tracks", {"ids": 1, "unwrap": {"x": 0}}, InvalidArgumentError, "period of x"),
        ("tracks", {"ids": 1, "unwrap": {"tag": 1}}, InvalidArgumentError, "not a number"),
        ("tracks", {"ids": 1, "unwrap": 5}, TypeError, "unwrap must be a dict"),
        ("track", {"ids": np.array([2.0**63])}, TypeError, "ids must be integers"),
        ("track", {"ids": b"12"}, TypeError, "ids must be integers"),
        ("step_info", {"step": 7}, NotFoundError, "7"),
    ],
)
def test_wrong_argument(dataset, method, arguments, kind, cause):
    with pytest.raises(kind, match=cause):
        getattr(dataset, method)(**arguments)
    assert dataset.count() == sum(STEPS.values())


def test_missing_dataset(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent") as caught:
        riffle.open(bytes(tmp_path) + b"/absent\xff")
    # A pool of processes hands exceptions over as pickles.
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, riffle.Error)
    assert (type(copy), copy.status, str(copy)) == (caught.type, 2, str(caught.value))


def test_wrong_option(path):
    with pytest.raises(ValueError, match="memory"):
        riffle.open(path, memory="plenty")


def test_closed_dataset(path):
    with riffle.open(path, memory=2**23, threads=1, open_files=8) as dataset:
        assert not dataset.closed
    dataset.close()
    assert "closed" in repr(dataset)
    with pytest.raises(ValueError, match="is closed"):
        dataset.count()


@pytest.fixture
def copy(path, tmp_path):
    return shutil.copytree(path, tmp_path / "copy")


def test_damage_raises_unless_it_is_skipped(copy):
    log = max(copy.rglob("*"), key=lambda file: file.stat().st_size)
    content = bytearray(log.read_bytes())
    content[len(content) // 4] ^= 1
    log.write_bytes(content)
    dataset = riffle.open(copy)
    with pytest.raises(riffle.DamagedError, match=log.name):
        dataset.query()
    with pytest.warns(riffle.DamageWarning, match=log.name) as warned:
        left = dataset.query(skip_damaged=True)
    assert warned[0].filename == __file__
    assert 0 < sum(STEPS.values()) - len(left["id"]) <= left.stats["lost_records"]
    with pytest.warns(riffle.DamageWarning, match=log.name) as warned:
        assert dataset.stats(RECORD.names[:3], skip_damaged=True).count.sum() == len(left["id"])
    assert [warning.filename for warning in warned] == [__file__]
    with pytest.warns(riffle.DamageWarning, match=log.name):
        batches = list(dataset.batches(5000, skip_damaged=True))
    assert sum(len(batch["id"]) for batch in batches) == len(left["id"])


def test_a_dropped_step_is_stale_until_refreshed(copy, run, bin_dir):
    dataset = riffle.open(copy)
    run(bin_dir / "riffle", "drop", copy, "--step", 300)
    with pytest.raises(riffle.StaleError, match="refresh"):
        dataset.query(step=300)
    dataset.refresh()
    assert dataset.steps.tolist() == [0, 10, 20]
