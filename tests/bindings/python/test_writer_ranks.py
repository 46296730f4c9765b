"""Writing on several ranks, and exceptions on one of them. The programs are in writer_ranks.py."""

import pickle
import sys

import numpy as np
import pytest
import writer_ranks
import writing  # noqa: F401
from particles import assert_same_rows, select
from writer_ranks import PLACES, RANKS, few, share

import riffle


@pytest.fixture(scope="module")
def launch(mpirun):
    def run(ranks, program, folder, **options):
        return mpirun(ranks, sys.executable, writer_ranks.__file__, program, folder, **options)

    return run


@pytest.fixture(scope="module")
def folder(launch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    launch(RANKS, "all_that_return", folder)
    return folder


@pytest.fixture(scope="module")
def outcomes(folder):
    """For each program, what it returned or raised on each rank."""
    ranks = [pickle.loads((folder / f"outcomes{rank}").read_bytes()) for rank in range(RANKS)]
    return {program: [each[program] for each in ranks] for program in ranks[0]}


def assert_holds(path, steps, ranks=range(RANKS)):
    with riffle.open(path) as dataset:
        assert dataset.steps.tolist() == steps
        for step in steps:
            rows = dataset.query(step=step)
            for name in ("energy", "id"):
                expected = np.concatenate([few(step, rank)[name] for rank in ranks])
                assert rows[name].tolist() == expected.tolist()


def assert_blames(outcomes, culprit, kind, cause=""):
    for rank, (raised, message) in enumerate(outcomes):
        assert raised == (kind if rank == culprit else "RankError"), message
        assert cause in message
        assert rank == culprit or message.startswith(f"rank {culprit} raised {kind}")


def test_every_form_of_records(folder, outcomes):
    steps = {
        step: np.concatenate([share(step, rank) for rank in range(RANKS)]) for step in range(3)
    }
    with riffle.open(folder / "every_form") as dataset:
        assert_same_rows(dataset.query(), select(steps))
        assert dataset.times.tolist() == [0, 0.25, 0.5]
        assert (dataset.id, dataset.fields["x"].unit) == ("id", "m")
    assert outcomes["every_form"] == [[40_000, 60_000, 60_000], [None] * 3, [None] * 3]


@pytest.mark.parametrize("culprit", [0, 2])
@pytest.mark.parametrize("place", PLACES)
def test_an_exception_anywhere_among_two_writers(folder, outcomes, place, culprit):
    assert_blames(outcomes[place, culprit], culprit, "ValueError", f"boom {place}")

    def ended(steps):
        return [step for step, after in steps.items() if PLACES.index(place) >= PLACES.index(after)]

    assert_holds(folder / f"{place}{culprit}.a", ended({0: "between", 1: "end"}))
    if place != "opened a":
        assert_holds(folder / f"{place}{culprit}.b", ended({1: "after inner"}))


def test_the_writer_goes_on_after_a_discarded_step(folder, outcomes):
    steps = list(zip(*outcomes["going_on"]))
    assert steps[::2] == [(None,) * RANKS] * 6
    assert_blames(steps[1], 1, "InvalidArgumentError", "lack the fields ['id']")
    assert steps[3] == (steps[3][0],) * RANKS
    assert steps[3][0][0] == "RankError" and steps[3][0][1].startswith("rank 1 raised TypeError")
    assert steps[3][0][1].endswith(f"; step 3 of {folder / 'going_on'} is discarded")
    assert_blames(steps[5], 1, "KeyboardInterrupt")
    assert_blames(steps[7], 1, "SystemExit")
    assert_blames(steps[9], 1, "TypeError", "step must be an integer")
    assert_holds(folder / "going_on", [0, 2, 4, 6, 8, 10])


def test_an_interrupt_inside_a_collective_call(folder, outcomes):
    assert_blames(outcomes["interrupted_while_waiting"], 0, "KeyboardInterrupt")
    assert_holds(folder / "interrupted_while_waiting", [])


def test_one_ranks_wrong_arguments_create_nothing(folder, outcomes):
    assert_blames(outcomes["type"], 2, "InvalidArgumentError", "cannot have the type 'c8'")
    for name, kind in [("attribute", "InvalidArgumentError"), ("schema", "MismatchError")]:
        for raised, message in outcomes[name]:
            assert raised == kind and message.startswith("rank 2: ") and name in message
    assert not any((folder / name).exists() for name in ("type", "attribute", "schema"))


def test_one_ranks_wrong_attribute_begins_no_step(folder, outcomes):
    assert_blames(outcomes["wrong_step_attribute"], 0, "InvalidArgumentError", "attribute")
    assert not (folder / "wrong_step_attribute.entered").exists()


def test_close_passes_on_an_exception_unless_the_writer_has_worked_since(folder, outcomes):
    assert_blames(outcomes["closed_by_a_handler"], 1, "ValueError", "boom")
    assert outcomes["in_a_handler"] == [None] * RANKS
    assert_holds(folder / "in_a_handler", [0])


def test_calls_on_different_writers(folder, outcomes):
    path = folder / "different_calls"
    message = f"rank 0 began a step of {path}.a, but rank 2 began a step of {path}.b"
    expected = ("MismatchError", f"the ranks made different calls: {message}")
    assert outcomes["different_calls"] == [expected] * RANKS


def test_writers_on_parts_of_the_world(folder, outcomes):
    assert outcomes["halves"] == [None] * RANKS
    assert_holds(folder / "halves.0", [0], ranks=[0])
    assert_holds(folder / "halves.1", [0], ranks=[1, 2])


@pytest.mark.parametrize("program", ["left_open", "finalized", "uncaught"])
def test_writers_left_open_are_closed_and_keep_their_steps(launch, tmp_path, program):
    ended = launch(2, program, tmp_path, status=None)
    if program == "uncaught":
        assert ended.returncode != 0 and "rank 1 raised ValueError: boom" in ended.stderr
    else:
        assert ended.returncode == 0 and "riffle" not in ended.stderr, ended.stderr
    for name in "ab":
        assert_holds(tmp_path / name, [0], ranks=[0, 1])


def test_the_job_is_aborted_if_peers_wait_in_the_programs_own_call(launch, tmp_path):
    ended = launch(2, "peers_elsewhere", tmp_path, status=None)
    assert ended.returncode != 0
    assert "rank 1 raised ValueError: boom; the other ranks did not reach" in ended.stderr
    assert_holds(tmp_path / "a", [0], ranks=[0, 1])
