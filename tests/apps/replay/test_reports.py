"""Files from users' reports, other than HDF5, against whole records decoded in NumPy."""

import os

import models
import numpy as np
import pytest

without_adios2 = pytest.mark.skipif(
    os.environ.get("RIFFLE_TEST_ADIOS2") == "1", reason="tests/ecosystem reads these with ADIOS2")


@pytest.fixture
def reports(sample_data):
    if not (sample_data / "reports").is_dir():
        pytest.skip(f"no folder reports in {sample_data}")
    return sample_data / "reports"


def frames(path, tmp_path):
    """A file for each frame of a dump."""
    paths = []
    for i, text in enumerate(path.read_text().split("ITEM: TIMESTEP")[1:]):
        paths.append(tmp_path / f"frame{i}")
        paths[-1].write_text("ITEM: TIMESTEP" + text)
    return paths


@pytest.mark.parametrize("flags", [(), ("--schema", "energy:f64,id:u64")])
def test_npy_with_schema(dataset, reports, flags):
    dataset.write(2, reports / "npy-with-schema", *flags)
    array = np.load(reports / "npy-with-schema" / "p.npy")
    dataset.assert_holds({0: {"energy": np.arange(1.0, 11), "id": array["id"]}})


def test_vpic_407(dataset, reports):
    assert "w is negative (-0.5" in dataset.write(2, reports / "vpic-407").stderr
    dataset.assert_holds(models.vpic(reports / "vpic-407"))


@without_adios2
@pytest.mark.parametrize("path", ["adios2-bp5", "adios2-bp5/openpmd_000000.bp5"])
def test_adios2(dataset, reports, path):
    message = dataset.refuse(2, reports / path, "--species", "e")
    assert "openpmd_000000.bp5 is ADIOS2" in message and "openpmd-pipe" in message
    assert "libadios2" in message and "RIFFLE_WITH_ADIOS2" in message


@without_adios2
@pytest.mark.usefixtures("h5py")
def test_mixed_backends(dataset, reports):
    series = (reports / "mixed-backends" / "series", "--species", "e")
    message = dataset.refuse(2, *series)
    assert "openpmd_000020.bp5 is ADIOS2" in message and "openpmd_000040.bp5" in message
    assert "openpmd_000040.bp5" in dataset.write(2, *series, "--step", 0).stderr
    assert [step["records"] for step in dataset.info()["steps"]] == [512]


def test_reset_timestep(dataset, reports, tmp_path):
    folder = reports / "reset-timestep"
    parts = frames(folder / "reset.dump", tmp_path)
    note = dataset.write(2, folder, "--key", "c_ke").stderr
    assert "run 1 gives 3 steps from 30 to 50" in note and "run 2 gives 3 steps from 0 to" in note
    dataset.assert_holds(models.lammps(*parts[3:]))
    for run, own in ((1, parts[:6]), (2, parts[6:])):
        dataset.write(2, folder, "--key", "c_ke", "--run", run, "--if-exists", "overwrite")
        dataset.assert_holds(models.lammps(*own))


def test_replicas_as_ranks(dataset, reports):
    folder = reports / "replicas-as-ranks"
    assert "IDs repeat within a step" in dataset.write(2, folder, "--key", "c_ke").stderr
    dataset.assert_holds(models.lammps(*folder.iterdir()))


def test_lammps_killed(dataset, reports, tmp_path):
    dump = reports / "lammps-killed" / "d.lammpstrj"
    assert "step 30 should have 108 rows" in dataset.write(3, dump, "--key", "c_ke").stderr
    parts = frames(dump, tmp_path)
    dataset.assert_holds(models.lammps(*parts[:2], *parts[4:]))


def test_lammps_colname(dataset, reports):
    dump = reports / "lammps-colname" / "d.lammpstrj"
    dataset.write(2, dump, "--id", "ID")
    dataset.assert_holds(models.lammps(dump))
    assert dataset.info()["id"] == "ID"


def test_lammps_labels(dataset, reports):
    dump = reports / "lammps-labels" / "d.lammpstrj"
    dataset.write(2, dump, "--key", "c_ke")
    dataset.assert_holds(models.lammps(dump))


def test_spparks_timestep(dataset, reports):
    dump = reports / "spparks-timestep" / "spparks.dump"
    dataset.write(2, dump, "--key", "x")
    dataset.assert_holds(models.lammps(dump))
    assert dataset.info()["steps"][0]["time"] == 0.25
