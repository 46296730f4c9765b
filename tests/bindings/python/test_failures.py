"""A wrong argument or a damaged dataset raises the fitting exception, which names the cause."""

import pickle
import shutil

import numpy as np
import pytest
from particles import STEPS

import riffle
from riffle import InvalidArgumentError, NotFoundError


@pytest.mark.parametrize(
    "method, arguments, kind, cause",
    [
        ("query", {"fields": ["enrgy"]}, InvalidArgumentError, "did you mean 'energy'"),
        ("query", {"fields": []}, InvalidArgumentError, "fields is empty"),
        ("query", {"fields": [3]}, TypeError, "must be a str"),
        ("query", {"step": 299}, NotFoundError, "300"),
        ("query", {"step": 2**63}, InvalidArgumentError, "step must be from"),
        ("query", {"step": 1.5}, TypeError, "step must be an integer"),
        ("query", {"step": [0, 300]}, TypeError, "tuple"),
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
        ("hist", {"bins": [0, 1]}, TypeError, "bins must be an integer"),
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
