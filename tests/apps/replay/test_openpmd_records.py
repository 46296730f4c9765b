"""How the records of an openPMD species become fields."""

import models
import numpy as np
import pytest
from openpmd_files import ELECTRON_MC, electrons, without, write_series

pytestmark = pytest.mark.usefixtures("h5py")
LARGE = np.array([2**62 + 1, 2**62 + 2, 2**63 + 1, 2**64 - 1], "u8")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "series.h5"


def fields_of(path, step=0, **options):
    return models.openpmd([path], "e", **options)[step]


@pytest.mark.parametrize("missing", [("momentum/y", "momentum/z"), ("momentum/y",)])
def test_part_of_a_momentum_gives_no_energy(dataset, path, missing):
    write_series(path, {0: without(electrons(9), *missing)})
    assert "no energy: the momentum has only x" in dataset.refuse(1, path, status=2)
    assert "no field 'energy'" in dataset.write(2, path, "--key", "px").stderr
    assert "energy" not in fields_of(path)
    dataset.assert_holds({0: fields_of(path)})


def test_a_macroparticle_without_its_weight_gives_no_energy(dataset, path):
    records = electrons(9)
    expected = without(fields_of(write_series(path, {0: records})), "energy")
    write_series(path, {0: records}, {"momentum": {"macroWeighted": 1, "weightingPower": 1.0}})
    assert "there is no weighting" in dataset.write(1, path, "--key", "px").stderr
    dataset.assert_holds({0: expected})


def test_integers_keep_their_type(dataset, path):
    integers = {"particleId": LARGE, "level": np.array([1, -2, 3, 4], "i1"), "cpu": LARGE[0]}
    records = electrons(4) | integers | {"charge": np.array([1, 2, 3, 4], "i2")}
    write_series(path, {0: records}, {"charge": {"unitSI": 1.6e-19}})
    dataset.write(3, path, "--id", "particleId")
    types = [fields_of(path)[name].dtype for name in (*integers, "charge")]
    assert types == ["u8", "i1", "u8", "f8"]
    dataset.assert_holds({0: fields_of(path)})
    assert str(LARGE[1]) in dataset.riffle("track", dataset.path, "--ids", LARGE[1]).stdout

    dataset.write(2, path, "--key", "level", "--if-exists", "overwrite")
    dataset.assert_holds({0: fields_of(path) | {"level": integers["level"].astype("i4")}})


@pytest.mark.parametrize(
    "first, second, common", [("i2", "i8", "i8"), ("u4", "i1", "i8"), ("i8", "f4", "f8")]
)
def test_a_type_that_changes_between_steps_is_widened(dataset, path, first, second, common):
    steps = {0: first, 1: second}
    write_series(path, {n: electrons(4, n) | {"tag": np.arange(4, dtype=steps[n])} for n in steps})
    dataset.write(2, path)
    tags = {"tag": np.arange(4, dtype=common)}
    dataset.assert_holds({step: fields_of(path, step) | tags for step in steps})


def test_no_integer_is_rounded_to_fit_other_steps(dataset, path):
    write_series(path, {0: electrons(4) | {"tag": LARGE}, 1: electrons(4) | {"tag": np.ones(4)}})
    assert "step 0 is left out: 'tag'" in dataset.refuse(2, path)
    dataset.assert_holds({1: fields_of(path, 1)})


def test_an_id_with_a_fraction_is_refused(dataset, path):
    write_series(path, {n: electrons(4) | {"id": np.arange(4) / n} for n in (1, 2)})
    assert "not a whole number" in dataset.refuse(2, path)
    dataset.assert_holds({1: fields_of(path, 1)})


def test_appending_keeps_the_types_of_the_dataset(dataset, path, tmp_path):
    # Release 1.0 stored every record but the id as f64.
    old = write_series(tmp_path / "old.h5", {0: electrons(4) | {"tag": np.ones(4)}})
    dataset.write(1, old, "--key", "x", "--id", "none")
    tags = {1: np.arange(4, dtype="i4"), 2: LARGE}
    write_series(path, {step: electrons(4, step) | {"tag": tags[step]} for step in tags})
    assert "note" not in dataset.write(2, path, "--step", 1, "--if-exists", "append").stderr
    notes = dataset.write(3, path, "--step", 2, "--if-exists", "append").stderr
    assert notes.count("rounded integers of 'tag'") == 1
    new = {step: fields_of(path, step) | {"tag": tags[step].astype("f8")} for step in tags}
    dataset.assert_holds({0: fields_of(old)} | new)


def test_appending_refuses_what_an_integer_field_cannot_hold(dataset, path):
    tags = [np.arange(4, dtype="i4"), np.arange(4.0), LARGE]
    write_series(path, {step: electrons(4) | {"tag": tag} for step, tag in enumerate(tags)})
    dataset.write(1, path, "--step", 0)
    dataset.write(2, path, "--step", 1, "--if-exists", "append")
    assert "i32 cannot hold" in dataset.refuse(2, path, "--step", 2, "--if-exists", "append")
    dataset.assert_holds(dict.fromkeys((0, 1), fields_of(path)))


def test_appending_adds_no_energy_and_no_offset_that_the_dataset_lacks(dataset, path, h5py):
    # An H5Part file makes the dataset that release 1.0 made of such a bunch.
    columns = {"id": np.arange(2, dtype="u8"), "time": np.ones(2), "timeOffset": np.ones(2) * 50}
    columns["totalMomentum"] = np.ones(2)
    with h5py.File(path, "w") as file:
        file.create_group("Step#0").update(columns)
    dataset.write(1, path, "--key", "totalMomentum")
    write_series(path, {1: columns}, {".": {"speciesType": "electron"}})
    assert "did not add timeOffset" in dataset.write(2, path, "--if-exists", "append").stderr
    columns["time_"] = columns.pop("time")
    dataset.assert_holds({0: columns, 1: columns})


def test_every_offset_is_added(dataset, path):
    records = electrons(2) | {"momentumOffset/z": 5 * ELECTRON_MC}
    for name in "time", "totalEnergy", "totalMomentum":
        records |= {name: np.array([-1.0, 1]), name + "Offset": np.array([100, 10])}
    dataset.write(2, write_series(path, {0: records}))
    assert fields_of(path)["totalEnergy"].tolist() == [99, 11]
    dataset.assert_holds({0: fields_of(path)})


@pytest.mark.parametrize("shape", [[1], None])
def test_the_shape_of_a_constant_does_not_count(dataset, path, h5py, shape):
    model = models.openpmd([write_series(path, {0: electrons(0), 1: electrons(9)})], "e")
    with h5py.File(path, "r+") as file:
        for iteration in file["data"].values():
            attributes = iteration["particles/e/mass"].attrs
            del attributes["shape"]
            attributes.update({"shape": shape} if shape else {})
    dataset.write(2, path)
    dataset.assert_holds(model)


def test_records_that_are_not_per_particle_are_left_out_with_a_note(dataset, path):
    expected = fields_of(write_series(path, {0: electrons(6)}))
    odd = {
        "phaseSpaceFirstOrderMoment": np.ones(6),
        "phaseSpaceSecondOrderMoment": np.ones((6, 6)),
        "histogram": np.ones(50),
        "polarization": np.ones(6, complex),
    }
    spin = np.arange(18.0).reshape(6, 3)
    notes = dataset.write(2, write_series(path, {0: electrons(6) | odd | {"spin": spin}})).stderr
    assert all(f"left out '{name}'" in notes for name in odd)
    dataset.assert_holds({0: expected | dict(zip(("spin_x", "spin_y", "spin_z"), spin.T))})


def test_the_attributes_of_a_species_stay_with_the_step(dataset, path, h5py):
    write_series(path, {1: electrons(3), 3: electrons(3)}, {".": {"push": "Vay"}})
    with h5py.File(path, "r+") as file:
        for step in 1, 3:
            file[f"data/{step}/particles/e"].attrs["s_ref"] = step / 4
    dataset.write(2, path)
    attributes = [step["attributes"] for step in dataset.info()["steps"]]
    assert attributes == [{"push": "Vay", "s_ref": step / 4} for step in (1, 3)]


@pytest.mark.parametrize(
    "species_type, flag, mass",
    [
        ("positron", None, models.ELECTRON_MASS),
        ("anti-proton", None, models.PROTON_MASS),
        ("photon", None, 0),
        ("#12C", "2e-26", 2e-26),
        ("", "electron", models.ELECTRON_MASS),
        ("muon", "proton", models.PROTON_MASS),
    ],
)
def test_a_mass_from_the_species_type_or_the_flag(dataset, path, species_type, flag, mass):
    write_series(path, {0: without(electrons(9), "mass")}, {".": {"speciesType": species_type}})
    dataset.write(2, path, *(("--mass", flag) if flag else ()))
    dataset.assert_holds({0: fields_of(path, mass=mass)})
    assert dataset.info()["key"] == "energy"


def test_a_missing_or_wrong_mass_is_explained(dataset, path):
    write_series(path, {0: without(electrons(9), "mass")})
    assert "add --mass" in dataset.refuse(1, path, status=2)
    assert "add --mass" in dataset.refuse(1, path, "--key", "energy", status=2)
    for wrong in "-1", "nan", "electrn":
        assert "is not a mass" in dataset.refuse(1, path, f"--mass={wrong}", status=2)
    np.ones(3, "f4").tofile(path)
    message = dataset.refuse(1, path, "--schema", "energy:f32", "--mass", "proton", status=2)
    assert "--mass is for openPMD and H5Part" in message


def test_photons_have_an_energy_in_joules(dataset, path):
    dataset.write(2, write_series(path, {0: electrons(9) | {"mass": 0.0}}))
    dataset.assert_holds({0: fields_of(path)})
    assert dataset.info()["fields"][0] == {"name": "energy", "type": "f64", "unit": "J"}


@pytest.mark.parametrize("has_mass", [False, True])
def test_a_momentum_without_a_dimension_is_beta_gamma(dataset, path, has_mass):
    records = electrons(9) if has_mass else without(electrons(9), "mass")
    u = {f"momentum/{axis}": records[f"momentum/{axis}"] / ELECTRON_MC for axis in "xyz"}
    write_series(path, {0: records | u}, {"momentum": {"unitDimension": np.zeros(7)}})
    assert "as beta gamma" in dataset.write(2, path).stderr
    dataset.assert_holds({0: fields_of(path) | {"energy": models.kinetic_energy(*u.values())}})


def test_a_momentum_in_si_whose_dimension_was_never_set(dataset, path):
    write_series(path, {0: electrons(9)}, {"momentum": {"unitDimension": np.zeros(7)}})
    dataset.write(2, path)
    dataset.assert_holds({0: fields_of(path)})


def test_gamma_gives_an_energy_and_a_record_named_energy_keeps_its_name(dataset, path):
    gamma = np.linspace(1, 9, 9)
    dataset.write(2, write_series(path, {0: without(electrons(9), "mom") | {"gamma": gamma}}))
    dataset.assert_holds({0: fields_of(path) | {"energy": gamma - 1}})

    records = without(electrons(9), "mass") | {"energy": gamma}
    write_series(path, {0: records}, {".": {"speciesType": "proton"}})
    dataset.write(2, path, "--if-exists", "overwrite")
    dataset.assert_holds({0: fields_of(path)})


def test_a_mass_that_is_declared_a_length_is_in_kilograms(dataset, path):
    write_series(path, {0: electrons(9)}, {"mass": {"unitDimension": [1.0, 0, 0, 0, 0, 0, 0]}})
    dataset.write(1, path)
    dataset.assert_holds({0: fields_of(path)})
    assert {"name": "mass", "type": "f64", "unit": "kg"} in dataset.info()["fields"]
