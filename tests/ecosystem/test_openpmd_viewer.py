"""openPMD-viewer opens what `riffle` exports, and returns the same particles."""

import numpy as np
import pytest

viewer = pytest.importorskip("openpmd_viewer")
constants = pytest.importorskip("scipy.constants")

STEPS, HUGE = [0, 50, 100], 2**64 - 1000
REALS = ["energy", "x", "y", "z", "ux", "uy", "uz", "w"]
PARTICLE = np.dtype([(name, "<f4") for name in REALS] + [("id", "<u8"), ("tag", "S3")])
SCALES = ["--mass", "electron", "--charge", "-1e", "--unit", "x,y,z=2um", "--unit", "time=3fs"]


@pytest.fixture(params=["h5py", "openpmd-api"])
def backend(request):
    pytest.importorskip(request.param.replace("-", "_"))
    return request.param


@pytest.fixture(scope="module")
def steps():
    random = np.random.default_rng(1)
    made = {step: np.zeros(500, PARTICLE) for step in STEPS}
    for step, records in made.items():
        for name in REALS:
            records[name] = random.normal(size=500)
        records["energy"] = random.random(500) * (1 + step)
        records["id"] = np.uint64(HUGE) + random.permutation(500).astype("<u8")
        records["tag"] = b"e-"
    return made


@pytest.fixture(scope="module")
def dataset(replay, steps, tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    for step, records in steps.items():
        records.tofile(folder / f"part.{step}.0")
    units = {"energy": ":mc^2", "ux": ":mc", "uy": ":mc", "uz": ":mc"}
    schema = ",".join(f"{name}:f32{units.get(name, '')}" for name in REALS) + ",id:u64,tag:bytes3"
    replay(2, folder, "--schema", schema, "--id", "id", "-o", folder / "run.riffle")
    return folder / "run.riffle"


def by_id(series, names, step):
    ids, *columns = series.get_particle(["id", *names], iteration=step)
    order = np.argsort(ids)
    return {name: values[order] for name, values in zip(["id", *names], [ids, *columns])}


@pytest.mark.parametrize("name", ["tail.h5", "tail_%T.h5", "tail_%06T.h5"])
@pytest.mark.parametrize("scaled", [False, True])
def test_a_selection(riffle, dataset, steps, backend, tmp_path, name, scaled):
    riffle("query", dataset, "--range", "20:", *(SCALES if scaled else []), "-o", tmp_path / name)
    path = tmp_path if "%" in name else tmp_path / name
    series = viewer.OpenPMDTimeSeries(str(path), backend=backend)
    assert series.iterations.tolist() == STEPS
    np.testing.assert_allclose(series.t, np.array(STEPS) * (3e-15 if scaled else 1))
    sizes = {"x": 2e-6, "y": 2e-6, "z": 2e-6, "energy": constants.m_e * constants.c**2}
    for step, records in steps.items():
        expected = np.sort(records[records["energy"] >= 20], order="id")
        assert (len(expected) == 0) == (step == 0)
        found = by_id(series, REALS, step)
        assert found["id"].tolist() == expected["id"].tolist()
        for field in REALS:
            values = expected[field].astype(float) * (sizes.get(field, 1) if scaled else 1)
            np.testing.assert_allclose(found[field], values, rtol=1e-8 if scaled else 0)
    if scaled:
        charge, mass = series.get_particle(["charge", "mass"], iteration=100)
        np.testing.assert_allclose(charge, np.full(len(expected), -constants.e))
        np.testing.assert_allclose(mass, np.full(len(expected), constants.m_e))


def test_the_tracker_follows_tracks(riffle, dataset, steps, backend, tmp_path):
    hottest = riffle("top", dataset, "-n", 20, "--step", "last").stdout
    riffle("track", dataset, "--ids-from", "-", "-o", tmp_path / "paths.h5", input=hottest)
    series = viewer.OpenPMDTimeSeries(str(tmp_path / "paths.h5"), backend=backend)
    tracker = viewer.ParticleTracker(
        series, iteration=100, select={"x": [0, None]}, preserve_particle_index=True
    )
    top = np.sort(steps[100], order="energy")[-20:]
    chosen = top["id"][top["x"] > 0]
    for step, records in steps.items():
        expected = np.sort(records[np.isin(records["id"], chosen)], order="id")
        ids, z, uz = series.get_particle(["id", "z", "uz"], iteration=step, select=tracker)
        assert len(ids) > 0
        for name, values in {"id": ids, "z": z, "uz": uz}.items():
            assert values.tolist() == expected[name].tolist()


def test_an_export_of_warpx_equals_its_own_output(riffle, replay, sample_data, backend, tmp_path):
    replay(2, sample_data / "warpx", "-o", tmp_path / "run.riffle")
    assert not riffle("query", tmp_path / "run.riffle", "-o", tmp_path / "all.h5").stderr
    ours = viewer.OpenPMDTimeSeries(str(tmp_path / "all.h5"), backend=backend)
    theirs = viewer.OpenPMDTimeSeries(str(sample_data / "warpx"), backend=backend)
    assert ours.avail_species == theirs.avail_species and ours.t.tolist() == theirs.t.tolist()
    names = theirs.avail_record_components[theirs.avail_species[0]]
    for step in theirs.iterations:
        np.testing.assert_equal(by_id(ours, names, step), by_id(theirs, names, step))


@pytest.mark.parametrize("flags", [[], SCALES])
def test_the_validator_finds_no_error(riffle, dataset, tmp_path, flags):
    validator = pytest.importorskip("openpmd_validator.check_h5")
    for name in "all.h5", "step%T.h5":
        riffle("query", dataset, "--range", "20:", *flags, "-o", tmp_path / name)
    assert [validator.check_file(str(path))[0] for path in tmp_path.iterdir()] == [0] * 4
