"""Which steps an openPMD input has, when files are unfinished, overlap or hold no particles."""

import os

import models
import numpy as np
import pytest
from openpmd_files import electrons, write_series

pytestmark = pytest.mark.usefixtures("h5py")


def write_files(folder, steps, seed=0):
    """A file for each step."""
    return [
        write_series(folder / f"run1_{step:04}.h5", {step: electrons(5 + seed, step + seed)})
        for step in steps
    ]


def test_steps_without_the_species_are_passed_over(dataset, tmp_path):
    path = write_series(tmp_path / "a.h5", {0: electrons(0), 2: None, 4: electrons(5), 6: None})
    assert "passed over steps 2, 6" in dataset.write(3, path).stderr
    dataset.assert_holds(models.openpmd([path], "e"))
    dataset.write(2, path, "--step", "last", "--if-exists", "overwrite")
    assert dataset.steps() == [4]
    assert "has no particles (step 2)" in dataset.refuse(2, path, "--step", 2)


@pytest.mark.parametrize("size", [0, 2000])
def test_an_unfinished_file_costs_only_its_step(dataset, tmp_path, size):
    folder = tmp_path / "diags"
    files = write_files(folder, (0, 20, 40))
    os.truncate(files[2], size)
    assert "step 40 is left out" in dataset.refuse(3, folder)
    dataset.assert_holds(models.openpmd(files[:2], "e"))

    again = (folder, "--if-exists", "overwrite")
    dataset.write(2, *again, "--step", "0:20")
    assert dataset.steps() == [0, 20]
    assert files[2].name in dataset.refuse(2, *again, "--step", "last")
    assert dataset.steps() == [20]
    assert files[2].name in dataset.refuse(2, *again, "--step", 40)
    assert dataset.steps() == [20]


def test_an_unreadable_file_whose_steps_are_unknown_is_always_reported(dataset, tmp_path):
    first = write_series(tmp_path / "run0.h5", {0: electrons(5), 10: electrons(6)})
    second = write_series(tmp_path / "run1.h5", {20: electrons(5)})
    os.truncate(second, 2000)
    assert "run1.h5" in dataset.refuse(2, first, second, "--join")
    assert not dataset.path.exists()
    assert "run1.h5" in dataset.refuse(2, first, second, "--step", "0:10")
    dataset.assert_holds(models.openpmd([first], "e"))


def test_a_bad_value_or_column_costs_only_its_step(dataset, tmp_path, h5py):
    steps = {step: electrons(50, step) | {"spin": np.ones(50)} for step in range(4)}
    steps[2]["spin"] = np.ones(7)
    path = write_series(tmp_path / "a.h5", steps)
    with h5py.File(path) as file:
        model = {n: models.openpmd_species(file[f"data/{n}/particles/e"]) for n in (0, 3)}
        chunk = file["data/1/particles/e/momentum/y"].id.get_chunk_info(0)
    with open(path, "r+b") as file:
        file.seek(chunk.byte_offset)
        file.write(b"garbage")
    message = dataset.refuse(3, path)
    assert "step 1 is left out" in message and "momentum/y" in message and "1 more" in message
    dataset.assert_holds(model)


def test_a_restart_replaces_the_steps_that_it_wrote_again(dataset, tmp_path):
    # The later run is named first, as a shell orders them.
    first = write_files(tmp_path / "run9", (0, 10, 20, 30))
    second = write_files(tmp_path / "run10", (20, 30, 40), seed=1)
    runs = (tmp_path / "run10", tmp_path / "run9", "--if-exists", "overwrite")
    assert "steps 20, 30; took the later copy" in dataset.write(3, *runs).stderr
    dataset.assert_holds(models.openpmd(first + second, "e"))

    os.truncate(first[3], 2000)
    os.truncate(second[0], 2000)
    assert "later copy is unreadable" in dataset.write(2, *runs).stderr
    dataset.assert_holds(models.openpmd(first[:3] + second[1:], "e"))


def test_the_digit_of_the_extension_is_not_step_5(dataset, tmp_path):
    first = write_files(tmp_path / "run0", (0, 5))
    second = write_files(tmp_path / "run1", (5, 10), seed=1)
    assert "later copy" in dataset.write(2, *first, *second).stderr
    dataset.assert_holds(models.openpmd(first + second, "e"))


def test_a_restart_in_files_of_many_steps(dataset, tmp_path):
    first = write_series(tmp_path / "run0.h5", {0: electrons(3), 1: electrons(4)})
    second = write_series(tmp_path / "run1.h5", {1: electrons(5), 2: electrons(6)})
    assert "later copy" in dataset.write(2, first, second).stderr
    dataset.assert_holds(models.openpmd([first, second], "e"))


def test_join_takes_the_particles_of_all_files(dataset, tmp_path):
    low = write_files(tmp_path / "low", (10, 20, 30))
    high = write_files(tmp_path / "high", (10, 20), seed=2)
    both = (tmp_path / "low", tmp_path / "high", "--if-exists", "overwrite")
    assert "add --join" in dataset.refuse(2, *both, status=2)
    assert "joined" in dataset.write(3, *both, "--join").stderr
    sides = [models.openpmd(files, "e") for files in (low, high)]
    model = models.joined({n: [side[n] for side in sides if n in side] for n in (10, 20, 30)})
    dataset.assert_holds(model)

    os.truncate(high[1], 2000)
    assert "step 20 is left out" in dataset.write(2, *both, "--join", status=1).stderr
    dataset.assert_holds({step: model[step] for step in (10, 30)})


def test_a_boundary_that_is_hit_later_is_no_restart(dataset, tmp_path):
    write_files(tmp_path / "particles_at_zlo", (10, 20))
    write_files(tmp_path / "particles_at_zhi", (20,), seed=2)
    message = dataset.refuse(2, *tmp_path.glob("particles_at_*"), status=2)
    assert "different boundaries" in message and "add --join" in message


def test_a_restart_of_one_boundary_gets_a_warning(dataset, tmp_path):
    folders = [tmp_path / run / "particles_at_zhi" for run in ("run0", "run1")]
    for folder, steps in zip(folders, ((10, 20), (20, 30))):
        folder.parent.mkdir()
        write_files(folder, steps)
    assert "scraped before the checkpoint" in dataset.write(2, *folders).stderr
    joined = dataset.write(2, *folders, "--join", "--if-exists", "overwrite")
    assert "step 20 of one boundary" in joined.stderr and "appear twice" in joined.stderr


def test_the_subdirectories_that_hold_a_series_are_named(dataset, tmp_path):
    diags = tmp_path / "diags"
    (diags / "scraped").mkdir(parents=True)
    (diags / "empty").mkdir()
    folders = diags / "hdf5", diags / "scraped" / "particles_at_zhi"
    for folder in folders:
        write_files(folder, (0,))
    assert dataset.refuse(2, diags).endswith(f"to replay: {folders[0]}, {folders[1]}")
