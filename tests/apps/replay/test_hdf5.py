"""openPMD and H5Part files with what the samples lack."""

import fcntl

import models
import numpy as np
import pytest


def add_species(iteration, name, count):
    random = np.random.default_rng(count)
    group = iteration.create_group(f"particles/{name}")

    def record(path, values, unit, power=0.0):
        group[path] = values
        group[path].attrs["unitSI"] = unit
        group[path.split("/")[0]].attrs.update(macroWeighted=1, weightingPower=power)

    record("weighting", random.uniform(1, 9, count), 1.0, power=1.0)
    record("mass", random.uniform(1, 9, count).astype(">f4"), 9e-31, power=1.0)
    record("id", np.arange(count, dtype="i8") - 2, 1.0)
    for axis in "xyz":
        record(f"position/{axis}", random.random(count, "f4"), 1e-6)
        record(f"positionOffset/{axis}", random.integers(-9, 9, count, "i4"), 2e-6)
        record(f"momentum/{axis}", random.normal(size=count), 3e-22, power=1.0)


@pytest.fixture
def series(h5py, tmp_path):
    with h5py.File(tmp_path / "series.h5", "w") as file:
        file.attrs.update(openPMD="1.1.0", basePath="/data/%T/", particlesPath="particles/")
        for step, count in ((5, 0), (20, 100), (100, 33)):
            iteration = file.create_group(f"data/{step}")
            iteration.attrs.update(time=float(step), timeUnitSI=0.5)
            add_species(iteration, "electrons", count)
            add_species(iteration, "ions", count + 1)
    return tmp_path / "series.h5"


def test_openpmd_weights_offsets_and_species(dataset, series):
    assert "--species from: electrons, ions" in dataset.refuse(2, series, status=2)
    dataset.write(3, series, "--species", "electrons")
    dataset.assert_holds(models.openpmd([series], "electrons"))
    assert [step["time"] for step in dataset.info()["steps"]] == [2.5, 10, 50]


def test_openpmd_damage_is_named(dataset, series, h5py):
    with h5py.File(series, "r+") as file:
        del file["data/20/particles/ions/momentum/y"]
        file["data/20/particles/ions/momentum/y"] = np.zeros(7)
    assert "ions/momentum/y has 7 particles" in dataset.refuse(3, series, "--species", "ions")
    assert dataset.steps() == [5, 100]
    series.write_bytes(series.read_bytes()[:-100])
    message = dataset.refuse(3, series)
    assert "series.h5" in message and "truncated" in message


def test_h5part_keeps_names_and_types_and_survives_an_export(dataset, h5py, tmp_path):
    random = np.random.default_rng(1)
    types = {"energy": ">f4", "id": "u8", "flag": "i1", "cell": ">u2", "time": "f8", "tag": "S3"}
    model = {}
    with h5py.File(tmp_path / "beam.h5part", "w") as file:
        for step in (2, 10):
            group = file.create_group(f"Step#{step:03}")
            group.attrs["TIME"] = [step / 4]
            group.create_group("Block")
            model[step] = {}
            for name, dtype in types.items():
                values = random.integers(0, 100, 50 * step).astype(dtype)
                group.create_dataset(name, data=values, compression="gzip")
                field = "time_" if name == "time" else name
                model[step][field] = values.astype(values.dtype.newbyteorder("="))
    dataset.write(3, tmp_path / "beam.h5part")
    dataset.assert_holds(model)

    dataset.riffle(
        "query",
        dataset.path,
        "--fields",
        ",".join(["step", "time", *model[2]]),
        "-o",
        tmp_path / "export.h5part",
    )
    dataset.write(2, tmp_path / "export.h5part", "--if-exists", "overwrite")
    dataset.assert_holds(model)
    info = dataset.info()
    assert (info["id"], [step["time"] for step in info["steps"]]) == ("id", [0.5, 2.5])


def write_h5part(h5py, path, groups, **attributes):
    with h5py.File(path, "w") as file:
        file.attrs.update(attributes)
        for group, columns in groups.items():
            file.create_group(group).update(columns)
    return path


def random_columns(names, dtype="f8", seed=0):
    random = np.random.default_rng(seed)
    return {name: random.normal(size=9).astype(dtype) for name in names.split()}


def test_h5part_vectors_become_fields(dataset, h5py, tmp_path):
    random = np.random.default_rng(2)
    x, velocity, pair = random.random(9), random.random((9, 3)), random.integers(9, size=(9, 2))
    columns = {"x": x, "velocity": velocity, "pair": pair, "mass": x[:, None], "count": 9}
    path = write_h5part(h5py, tmp_path / "a.h5part", {"Step#0": columns, "Step#1": {}})
    assert "left out 'count'" in dataset.write(2, path, "--key", "x").stderr
    model = {"x": x, "mass": x, "pair_0": pair[:, 0], "pair_1": pair[:, 1]}
    model.update(zip(("velocity_x", "velocity_y", "velocity_z"), velocity.T))
    dataset.assert_holds({0: model, 1: {name: values[:0] for name, values in model.items()}})


def test_vpic_tracers_have_species_a_tag_and_an_energy(dataset, h5py, tmp_path):
    groups = {
        f"Step#{step}/{species}": random_columns("dX dY dZ Ux Uy Uz", "f4", step + len(species))
        | {"q": np.arange(9, dtype="i4")}
        for step in (0, 10)
        for species in ("electron", "ion")
    }
    path = write_h5part(h5py, tmp_path / "tracers.h5p", groups)
    assert "--species from: electron, ion" in dataset.refuse(2, path, status=2)
    dataset.write(2, path, "--species", "ion")
    model = {step: groups[f"Step#{step}/ion"] for step in (0, 10)}
    for columns in model.values():
        columns["energy"] = models.kinetic_energy(*(columns["U" + axis] for axis in "xyz"))
    dataset.assert_holds(model)
    assert (dataset.info()["key"], dataset.info()["id"]) == ("energy", "q")


@pytest.mark.parametrize(
    "unit, flags, mc",
    [
        ("#beta#gamma", (), 1),
        ("MeV/c", ("--mass", "proton"), 938.27208943),
        ("", ("--mass", "1e-8"), 2.99792458),
    ],
)
def test_h5part_energy(dataset, h5py, tmp_path, unit, flags, mc):
    columns = random_columns("px py pz")
    units = {name + "Unit": unit for name in columns}
    dataset.write(2, write_h5part(h5py, tmp_path / "a.h5", {"Step#0": columns}, **units), *flags)
    rows = np.sort(dataset.rows(), order="px")
    for name, values in columns.items():
        assert np.array_equal(rows[name], values[np.argsort(columns["px"])])
    expected = models.kinetic_energy(*(rows[name] / mc for name in columns))
    np.testing.assert_allclose(rows["energy"], expected, rtol=1e-9)


@pytest.mark.parametrize(
    "names, unit, reason",
    [
        ("px py pz", "", "add --mass"),
        ("px py pz", "furlong", "'furlong' is not known"),
        ("px py", "#beta#gamma", "all of px, py and pz"),
    ],
)
def test_h5part_without_an_energy_says_why(dataset, h5py, tmp_path, names, unit, reason):
    columns = random_columns(names)
    units = {name + "Unit": unit for name in columns}
    path = write_h5part(h5py, tmp_path / "a.h5", {"Step#0": columns}, **units)
    assert reason in dataset.write(1, path, "--key", "px").stderr
    dataset.assert_holds({0: columns})


def test_a_bad_h5part_step_costs_only_itself(dataset, h5py, tmp_path):
    groups = {f"Step#{step}": random_columns("energy x", seed=step) for step in range(3)}
    groups["Step#1"]["x"] = np.zeros(4)
    path = write_h5part(h5py, tmp_path / "a.h5part", groups)
    assert "Step#1/x has 4 particles" in dataset.refuse(2, path)
    dataset.assert_holds({step: groups[f"Step#{step}"] for step in (0, 2)})


def test_a_file_that_its_writer_has_locked_is_read(dataset, series):
    with open(series) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        dataset.write(2, series, "--species", "ions")
    dataset.assert_holds(models.openpmd([series], "ions"))


def test_an_export_without_rows_reads_back(dataset, series, tmp_path):
    dataset.write(2, series, "--species", "ions")
    before = dataset.info()
    export = tmp_path / "none.h5part"
    dataset.riffle("query", dataset.path, "--range", ":-1", "-o", export)
    dataset.write(2, export, "--if-exists", "append")
    dataset.assert_holds(models.openpmd([series], "ions"))

    dataset.write(3, export, "--if-exists", "overwrite")
    after = dataset.info()
    assert after["steps"] == []
    assert all(after[fact] == before[fact] for fact in ("fields", "key", "id"))
