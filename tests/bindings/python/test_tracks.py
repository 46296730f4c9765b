"""Tracks as arrays hold each record in its cell, and gaps elsewhere."""

import pickle

import numpy as np
import pytest
from particles import RECORD, STEPS
from record_files import keys_alone, replay_records

import riffle


@pytest.mark.parametrize(
    "ids",
    [
        [2**64 - 40_000, 5, 2**64 - 1, 2**64 - 3, 2**64 - 1],
        [-1, 2**64 - 2, 2**64],
        np.array([-1, 7], "i2"),
        np.array([2**64 - 1, 2**64 - 9], "u8"),
        [],
    ],
)
def test_rows_follow_the_ids_given(dataset, steps, ids):
    tracks = pickle.loads(pickle.dumps(dataset.tracks(ids)))
    wanted = [int(each) for each in ids]
    assert (tracks.ids.tolist(), tracks.steps.tolist()) == (wanted, list(STEPS))
    assert list(tracks) == [name for name in RECORD.names if name != "id"]

    expected = np.zeros((len(ids), len(steps)), RECORD)
    expected["energy"] = expected["x"] = np.nan
    for column, records in enumerate(steps.values()):
        places = dict(zip(records["id"].tolist(), range(len(records))))
        for row, particle in enumerate(wanted):
            if particle in places:
                expected[row, column] = records[places[particle]]
    np.testing.assert_array_equal(tracks.present, expected["id"] != 0)
    for name, values in tracks.items():
        assert values.dtype == RECORD[name]
        np.testing.assert_array_equal(values, expected[name])
    assert tracks.stats["ids_not_found"] == (~tracks.present.any(axis=1)).sum()
    assert tracks.masked("n_i8").count() == tracks.present.sum()


def test_chosen_steps_without_a_match_keep_their_column(dataset):
    fields = ["id", "step", "id - 1"]
    tracks = dataset.tracks(2**64 - 1, step=(10, None), where="step != 300", fields=fields)
    assert (tracks.steps.tolist(), tracks.times.tolist()) == ([10, 20, 300], [10, 20, 300])
    assert [tracks[name].tolist() for name in fields] == [
        [[0, 2**64 - 1, 0]], [[0, 20, 0]], [[0, 2**64 - 2, 0]]
    ]


def test_unwrapping_across_gaps(replay, tmp_path):
    random = np.random.default_rng(3)
    start, speed = random.uniform(0, 10, (2, 40, 1))
    true = start + (speed - 5) / 4 * np.arange(12)
    # No gap is longer than two steps, in which nothing moves half a period.
    present = (random.random(true.shape) < 0.5) | (np.arange(12) % 3 == 2)
    stored = true % 10
    stored[:, 3], stored[:, 6] = np.nan, np.inf
    steps = {}
    for step in range(12):
        (ids,) = present[:, step].nonzero()
        steps[step] = np.rec.fromarrays([stored[ids, step], ids.astype("i4") - 20], names="x,id")
    dataset = riffle.open(replay_records(replay, tmp_path / "d", steps, "--id", "id", ranks=1))

    x = dataset.tracks(range(-20, 20), unwrap={"x": 10})["x"]
    usable = present & np.isfinite(stored)
    first = true[np.arange(40), usable.argmax(axis=1)]
    expected = np.where(usable, true - 10 * (first[:, None] // 10), stored)
    np.testing.assert_allclose(x, np.where(present, expected, np.nan), atol=1e-12)
    assert x[usable].min() < -5 and x[usable].max() > 15


def test_a_repeated_id_is_refused(replay, tmp_path):
    steps = {1: keys_alone([4, 5], "i8"), 2: keys_alone([4, 5, 5], "i8")}
    dataset = riffle.open(replay_records(replay, tmp_path / "d", steps, "--id", "key", ranks=1))
    assert dataset.tracks([4])["key"].tolist() == [[4, 4]]
    with pytest.raises(riffle.InvalidArgumentError, match="ID 5 has several records in step 2"):
        dataset.tracks([4, 5])


def test_tracks_need_an_id(replay, tmp_path):
    path = replay_records(replay, tmp_path / "d", {1: keys_alone([4], "i8")}, ranks=1)
    with pytest.raises(riffle.InvalidArgumentError, match="no id field"):
        riffle.open(path).tracks([4])
