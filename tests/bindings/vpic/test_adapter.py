"""riffle/vpic.h in a deck, against what riffle-replay makes of the same run's dumps."""

import json
import re

import numpy as np
import pytest

RANKS = 3
DUMPED = ["step", "energy", "x", "y", "z", "ux", "uy", "uz", "w"]


@pytest.fixture
def vpic(mpirun, build_dir, tmp_path):
    """vpic(*args, SETTING=value): runs the stand-in in the test's folder."""
    (tmp_path / "dumps").mkdir()

    def launch(*args, program="vpic_plain", ranks=RANKS, status=0, **settings):
        return mpirun(ranks, build_dir / "tests/bin" / program, *args, cwd=tmp_path, env=settings,
                      status=status)

    return launch


@pytest.fixture
def records(riffle, tmp_path):
    def read(dataset):
        riffle("query", dataset, "-o", "rows.npy", cwd=tmp_path)
        rows = np.load(tmp_path / "rows.npy")
        return rows[np.lexsort([rows[name] for name in ("z", "y", "x", "step")])]

    return read


@pytest.fixture
def info(riffle, tmp_path):
    return lambda dataset: json.loads(riffle("info", dataset, "--json", cwd=tmp_path).stdout)


@pytest.fixture
def steps(info):
    return lambda dataset: [step["step"] for step in info(dataset)["steps"]]


@pytest.fixture
def dumped(replay, records, tmp_path):
    """dumped(species): the records of its dumps, which it leaves in replayed.riffle."""

    def read(species):
        replay(1, "dumps", "--species", species, "-o", "replayed.riffle",
               "--if-exists", "overwrite", cwd=tmp_path)
        return records("replayed.riffle")

    return read


def assert_same(actual, expected):
    assert actual.dtype == expected.dtype
    assert len(actual) == len(expected) > 0
    assert actual.tobytes() == expected.tobytes()


def test_a_killed_and_restored_run_equals_its_dumps(vpic, records, dumped, info, steps):
    assert vpic(program="vpic_ids", KILL_AT=3, status=None).returncode != 0
    assert steps("electron.riffle") == [0, 1, 2, 3]
    assert "riffle" not in vpic("--restore", "checkpt.2", program="vpic_ids", SEED=1).stderr

    for species, charge, mass in [("electron", -1, 1), ("ion", 2, 25)]:
        assert_same(records(f"{species}.riffle"), dumped(species))
        ours, theirs = info(f"{species}.riffle"), info("replayed.riffle")
        del theirs["attributes"]["input_format"]
        assert ours["attributes"] == {**theirs["attributes"], "species_charge": charge,
                                      "species_mass": mass}
        for name in "fields", "key", "id":
            assert ours[name] == theirs[name]
        for name in "step", "time", "weight", "attributes":
            assert [s[name] for s in ours["steps"]] == [s[name] for s in theirs["steps"]]
    assert info("electron.riffle")["id"] == "id"
    assert records("electron.riffle").dtype.names[-3:] == ("id", "annotation0", "annotation1")


def test_nothing_wipes_a_finished_run(vpic, records, dumped, steps):
    vpic(ranks=2)
    finished = records("electron.riffle")

    # A fresh start whose first dump is not at step 0 looks like a restart from within the deck.
    again = vpic(ranks=2, SEED=1, FIRST_DUMP=3, status=1)
    assert again.stderr.count("electron.riffle: it holds an earlier run") == 1
    vpic("--restore", "checkpt.4", ranks=2, SEED=1)
    assert_same(records("electron.riffle"), finished)

    vpic("--restore", "checkpt.0", ranks=2, SEED=1, LAST_STEP=1)
    now = records("electron.riffle")
    assert_same(now[now["step"] != 1], finished[finished["step"] != 1])
    assert now.tobytes() != finished.tobytes()
    assert_same(now, dumped("electron"))


@pytest.mark.parametrize("options, names", [
    (" fields=B  key=ux weight=none\nlayout=columns", "cbx cby cbz"),
    ("Fields = b, e,KEY=ux;\tWeight=None, memory=8 MiB on-error=Stop async=TRUE stage=./n=4 "
     "index=uy, uz id= layout=Columns,", "ex ey ez cbx cby cbz"),
])
def test_fields_at_the_particle_and_writer_options(options, names, vpic, records, info):
    vpic(ranks=2, LAST_STEP=0, OPTIONS=options)
    rows = records("electron.riffle")
    assert [name for name in rows.dtype.names if name != "time"] == DUMPED + names.split()
    x, y, z = rows["x"], rows["y"], rows["z"]
    expected = {"ex": (1 + y) * (2 + z), "ey": (3 + z) * (4 + x), "ez": (5 + x) * (6 + y),
                "cbx": 7 + x, "cby": 8 + 2 * y, "cbz": 9 + 3 * z}
    for name in names.split():
        np.testing.assert_allclose(rows[name], expected[name], rtol=1e-6, atol=1e-5)
    described = info("electron.riffle")
    assert (described["key"], described["steps"][0]["layout"]) == ("ux", "columns")
    assert "weight" not in described["steps"][0]


def test_asynchronous_steps_survive_a_kill_and_the_end(vpic, records, dumped, steps, tmp_path):
    (tmp_path / "stage").mkdir()
    # Only a wait, or closing the writer, commits a bundle that is never full.
    options = "async=yes stage=stage steps_per_commit=100"
    assert "warning" not in vpic(OPTIONS=options, KILL_AT=3, status=None).stderr
    assert steps("electron.riffle") == [0, 1, 2]
    restored = vpic("--restore", "checkpt.2", OPTIONS=options, WAIT=0, LAST_STEP=5)
    assert restored.stderr.count("call riffle_wait_for_dumps() before checkpt()") == 1
    assert_same(records("electron.riffle"), dumped("electron"))


def test_a_species_can_take_turns_between_many_datasets(vpic, steps):
    vpic(ranks=2, DATASETS=3, OPTIONS="async=yes")
    assert [steps(f"electron.riffle{n}") for n in range(3)] == [[0, 3], [1, 4], [2]]


def test_a_failed_step_stops_the_job(vpic, steps):
    assert "riffle: electron.riffle: " in vpic(ranks=2, HIDE_AT=3, status=1).stderr
    assert steps("ion.riffle") == [0, 1, 2]


def test_a_job_can_continue_past_a_failed_step(vpic, steps):
    result = vpic(ranks=2, HIDE_AT=1, LAST_STEP=2, OPTIONS="on_error=continue")
    assert result.stdout.count("no step 1") == 2
    assert result.stderr.count("riffle: electron.riffle: ") == 1
    assert (steps("electron.riffle"), steps("ion.riffle")) == ([0, 2], [0, 1, 2])


def test_an_asynchronous_failure_does_not_cost_the_next_step(vpic, records, dumped):
    # Steps 0 and 1 share a commit, which fails after the call for step 1 has returned.
    result = vpic(ranks=2, HIDE_AT=1, HIDE_SECONDS=2, LAST_STEP=3, WAIT=0,
                  OPTIONS="async=yes on_error=continue steps_per_commit=2")
    assert result.stderr.count("riffle: electron.riffle: step 0 failed") == 1
    assert result.stdout.count("no step 2") == 2
    every = dumped("electron")
    assert_same(records("electron.riffle"), every[every["step"] >= 2])


@pytest.mark.parametrize("options, message", [
    ("if_exists=overwrite", "option 'if_exists=overwrite': .* appends by itself"),
    ("Resume-After=-1", "option 'Resume-After=-1': .* appends by itself"),
    ("fields=E, J", "option 'fields=E, J': it takes none, E, B or E,B"),
    ("stage=here async", "option 'stage=here async': options are NAME=VALUE"),
    ("async", "option 'async': options are NAME=VALUE"),
    ("memroy=1GiB on_error=continue", "memroy"),
])
def test_a_wrong_option_is_named(options, message, vpic, tmp_path):
    assert re.search(message, vpic(ranks=1, OPTIONS=options, status=1).stderr)
    assert not (tmp_path / "electron.riffle").exists()


@pytest.mark.parametrize("settings, message", [
    ({"ION": "ions"}, "there is no species 'ions'; the deck has electron, ion"),
    ({"ION_PATH": "electron.riffle"}, "give 'ion' a dataset of its own"),
    ({"ION": "electron", "ION_PATH": "electron.riffle"}, "cannot change to '' within a job"),
])
def test_a_wrong_call_loses_no_earlier_step(settings, message, vpic, steps):
    result = vpic(ranks=2, OPTIONS="async=yes steps_per_commit=100", status=1, **settings)
    assert result.stderr.count(message) == 1
    assert steps("electron.riffle") == [0]
