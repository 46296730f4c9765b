"""Real simulations' output, against expected.json and against whole records decoded in NumPy."""

import json

import models
import numpy as np
import pytest


def assert_expected(dataset, sample_data, name):
    expected = json.loads((sample_data / "expected.json").read_text())[name]
    info = dataset.info()
    assert info["key"] == expected["key"]
    (key_type,) = [field["type"] for field in info["fields"] if field["name"] == info["key"]]
    as_key = {"f32": np.float32, "f64": np.float64}[key_type]
    assert len(info["steps"]) == len(expected["steps"])
    for found, step in zip(info["steps"], expected["steps"]):
        assert (found["step"], found["records"]) == (step["step"], step["records"])
        for end in ("key_min", "key_max"):
            assert as_key(found[end]) == as_key(step[end])
        for keys, count in step["counts"].items():
            query = ("query", dataset.path, "--step", step["step"], "--range", keys, "--count")
            assert int(dataset.riffle(*query).stdout) == count
        if step.get("id_of_key_max"):
            rows = dataset.rows()
            assert (
                int(step["id_of_key_max"]) in rows["id"][rows["energy"] == step["key_max"]].tolist()
            )


@pytest.fixture(scope="module")
def sheet(sample_data):
    return models.vpic(sample_data / "vpic-sheet")


@pytest.mark.parametrize("placement", ["pointer", "inline"])
@pytest.mark.parametrize("ranks", [1, 3, 8, 16])
def test_vpic_sheet(dataset, sample_data, sheet, ranks, placement):
    dataset.write(ranks, sample_data / "vpic-sheet", "--placement", placement)
    assert_expected(dataset, sample_data, "vpic-sheet")
    dataset.assert_holds(sheet)
    dataset.assert_balanced(ranks)


@pytest.mark.parametrize("options, weight", [([], "w"), (["--weight", "none"], None)])
def test_vpic_weights_are_indexed_unless_declined(dataset, sample_data, options, weight):
    dataset.write(2, sample_data / "vpic-probe" / "plain", *options)
    assert {step.get("weight") for step in dataset.info()["steps"]} == {weight}


def test_vpic_sheet_is_balanced_on_32_ranks(dataset, sample_data):
    dataset.write(32, sample_data / "vpic-sheet")
    dataset.assert_balanced(32)


@pytest.mark.parametrize("variant, id_field", [("plain", None), ("with-ids", "id")])
def test_vpic_probe(dataset, sample_data, variant, id_field):
    folder = sample_data / "vpic-probe" / variant
    dataset.write(3, folder)
    dataset.assert_holds(models.vpic(folder))
    assert dataset.info()["id"] == id_field
    # The simulation set each particle's momentum to its position.
    rows = dataset.rows()
    assert len(rows) == 350
    for axis in "xyz":
        np.testing.assert_allclose(rows[axis], rows["u" + axis], atol=1e-5)


def test_lammps_impact(dataset, sample_data):
    dataset.write(8, sample_data / "lammps-impact", "--key", "c_ke")
    assert_expected(dataset, sample_data, "lammps-impact")
    dataset.assert_holds(models.lammps(sample_data / "lammps-impact" / "impact.lammpstrj"))
    dataset.assert_balanced(8)
    assert dataset.info()["id"] == "id"


@pytest.mark.parametrize(
    "pattern, key",
    [
        ("lammps-forms/empty.lammpstrj", "c_ke"),
        ("lammps-forms/perrank.*", "c_ke"),
        ("lammps-forms/units_time_element.lammpstrj", "c_ke"),
        ("public/nacl.lammpstrj", "vx"),
        ("public/properties.lammpstrj", "c_stress[1]"),
        ("public/dump.lammpstrj.gz", "c_peatom"),
    ],
)
def test_lammps_forms(dataset, sample_data, pattern, key):
    paths = sorted(sample_data.glob(pattern))
    dataset.write(3, *paths, "--key", key)
    dataset.assert_holds(models.lammps(*paths))


def test_lammps_frame_with_fewer_rows_than_it_declares(dataset, sample_data):
    path = sample_data / "public" / "conf.triclinic.dump"
    assert "has 382 of its 384 rows (--partial-frame" in dataset.refuse(3, path, "--key", "z")
    assert "382 of its 384" in dataset.write(3, path, "--key", "z", "--partial-frame").stderr
    dataset.assert_holds(models.lammps(path))


def test_lammps_columns_that_come_and_go(dataset, sample_data):
    path = sample_data / "public" / "detect_best_pos_repr.lammpstrj"
    message = dataset.refuse(2, path, "--key", "ix")
    assert "step 101000" in message and "--common-columns" in message

    dataset.write(2, path, "--key", "ix", "--common-columns")
    model = models.lammps(path)
    common = set.intersection(*map(set, model.values()))
    dataset.assert_holds({step: {name: model[step][name] for name in common} for step in model})


@pytest.mark.usefixtures("h5py")
def test_warpx(dataset, sample_data):
    dataset.write(8, sample_data / "warpx")
    assert_expected(dataset, sample_data, "warpx")
    dataset.assert_holds(models.openpmd((sample_data / "warpx").iterdir(), "electrons"))
    dataset.assert_balanced(8)
    info = dataset.info()
    assert (info["id"], info["steps"][1]["time"]) == ("id", 9.363220461613886e-14)
    assert {"name": "px", "type": "f64", "unit": "kg m s^-1"} in info["fields"]


@pytest.mark.usefixtures("h5py")
@pytest.mark.parametrize(
    "name, species, key", [("structure.h5", "electrons", "energy"), ("bmad_particles.h5", "", "pz")]
)
def test_public_openpmd(dataset, sample_data, name, species, key):
    path = sample_data / "public" / name
    dataset.write(3, path, "--key", key)
    dataset.assert_holds(models.openpmd([path], species))


@pytest.mark.usefixtures("h5py")
@pytest.mark.parametrize(
    "name, status, cause",
    [
        ("public/example-femm-thetaMode.h5", 1, "has no particles"),
        ("public", 2, "name the files of one format"),
        ("lammps-forms", 2, "name the files of one dump"),
    ],
)
def test_refusals(dataset, sample_data, name, status, cause):
    assert cause in dataset.refuse(2, sample_data / name, status=status)
    assert not dataset.path.exists()
