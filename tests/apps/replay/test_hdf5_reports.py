"""The odd openPMD and H5Part files of the sample data, as real codes write them."""

import models
import numpy as np
import pytest


@pytest.fixture
def reports(sample_data, h5py):
    if not (sample_data / "reports").is_dir():
        pytest.skip(f"no folder 'reports' in {sample_data}")
    return sample_data / "reports"


@pytest.mark.parametrize(
    "pattern, species, flags, records, note",
    [
        ("partial-momentum/openpmd*", "e", "--key px", {0: 512}, "no field 'energy'"),
        ("partial-momentum/all*", "e", "", {0: 512}, ""),
        ("beam-offsets/*", "", "--key totalMomentum", {1: 2}, ""),
        ("beam-moments/*", "", "--key totalMomentum", {1: 2}, "phaseSpaceFirstOrderMoment"),
        ("field-only-last/*", "beam", "", {0: 200, 4: 200}, "passed over steps 2, 6"),
        ("fbpic-constant-shape/*", "beam", "", {0: 200, 4: 200}, ""),
        ("const-shape-absent/*", "beam", "", {0: 200}, ""),
        ("restart-overlap/*/*", "electron", "--key px", {0: 6, 100: 6, 200: 6}, "later copy"),
        ("no-energy-photons/*", "ph", "", {0: 512}, ""),
    ],
)
def test_whole_records(dataset, reports, pattern, species, flags, records, note):
    paths = sorted(reports.glob(pattern))
    flags += f" --species {species}" if species else ""
    assert note in dataset.write(3, *paths, *flags.split()).stderr
    assert {step["step"]: step["records"] for step in dataset.info()["steps"]} == records
    dataset.assert_holds(models.openpmd(paths, species))


@pytest.mark.parametrize(
    "folder, flags, lowest, highest",
    [
        ("fbpic-constant-shape", "--step 0", 70.55986, 128.78846),
        ("no-energy-beamphysics", "", 1.5689e-10, 3.1526e-06),
        ("no-energy-photons", "--species ph", 2.7209e-13, 3.5299e-12),
        ("no-energy-smilei", "--mass electron --step 100", None, 8.9506),
    ],
)
def test_energies(dataset, reports, folder, flags, lowest, highest):
    dataset.write(2, reports / folder, *flags.split())
    energies = dataset.rows()["energy"]
    assert energies.max() == pytest.approx(highest, rel=1e-4, abs=0)
    assert lowest is None or energies.min() == pytest.approx(lowest, rel=1e-4, abs=0)


def test_large_integers(dataset, reports):
    path = reports / "integer-record-as-float" / "simData.h5"
    dataset.write(2, path, "--id", "particleId", "--step", "100:")
    dataset.assert_holds({n: each for n, each in models.openpmd([path], "e").items() if n > 0})
    dataset.write(2, path, "--step", 0, "--if-exists", "append")
    assert dataset.steps() == [0, 100, 200]
    ids = {base + i for base in (2**62, 2**63) for i in range(1, 5)}
    assert set(dataset.rows()["particleId"].tolist()) == ids


def test_impactx(dataset, reports):
    path = reports / "impactx-attributes" / "monitor.h5"
    dataset.write(2, path, "--key", "pt")
    dataset.assert_holds(models.openpmd([path], "beam"))
    attributes = dataset.info()["steps"][1]["attributes"]
    assert (attributes["s_ref"], round(attributes["gamma_ref"], 3)) == (0.25, 3914.902)


def test_unfinished_last_file(dataset, reports):
    folder = reports / "unfinished-last-file" / "series"
    assert "step 40" in dataset.write(2, folder, "--species", "e", status=1).stderr
    dataset.assert_holds(models.openpmd(sorted(folder.glob("*.h5"))[:2], "e"))
    dataset.write(2, folder, "--species", "e", "--step", "0:20", "--if-exists", "overwrite")


def test_scraped_boundaries(dataset, reports):
    folders = sorted((reports / "scraped-boundaries").iterdir())
    assert "--join" in dataset.refuse(2, *folders, "--species", "e", status=2)
    dataset.write(3, *folders, "--species", "e", "--join")
    parts = [models.openpmd(folder.glob("*.h5"), "e")[10] for folder in folders]
    dataset.assert_holds(models.joined({10: parts}))


def test_h5part_vector(dataset, reports, h5py):
    path = reports / "h5part-vector" / "vec.h5part"
    dataset.write(2, path, "--key", "x")
    with h5py.File(path) as file:
        columns = {name: values[()] for name, values in file["Step#0"].items()}
    columns.update(zip(("velocity_x", "velocity_y", "velocity_z"), columns.pop("velocity").T))
    dataset.assert_holds({0: columns})


def test_vpic_tracers(dataset, reports, h5py):
    path = reports / "vpic-tracers" / "tracers.h5p"
    dataset.write(2, path, "--species", "electron_tracer", "--key", "Ux")
    model = {}
    with h5py.File(path) as file:
        for step in 0, 10:
            columns = {n: np.array(v) for n, v in file[f"Step#{step}/electron_tracer"].items()}
            columns["energy"] = models.kinetic_energy(*(columns["U" + axis] for axis in "xyz"))
            model[step] = columns
    dataset.assert_holds(model)
    assert dataset.info()["id"] == "q"


def test_duplicate_ids(dataset, reports, riffle):
    dataset.write(2, reports / "duplicate-ids")
    assert "IDs repeat within a step" in riffle("track", dataset.path, "--ids", 1).stderr
