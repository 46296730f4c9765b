"""`-o FILE.h5`, read with h5py and replayed."""

import os
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from cli_model import assert_same_records, strict_json

C, ELECTRON, E = 299792458, 9.1093837139e-31, 1.602176634e-19
LENGTH, MASS, CHARGE, NONE = [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 0]
MOMENTUM, ENERGY = [1, 1, -1, 0], [2, 1, -2, 0]
SAMPLE_PATHS = {"x": "position/x", "w": "weighting"}

pytestmark = pytest.mark.usefixtures("h5py")


@pytest.fixture
def rows_of(riffle, tmp_path):
    def rows(*command):
        riffle(*command, "-o", tmp_path / "rows.npy")
        return np.load(tmp_path / "rows.npy")

    return rows


@pytest.fixture(scope="module")
def long_run(replay, tmp_path_factory):
    """Many steps, whose tracks together are more than the exporter holds."""
    path = tmp_path_factory.mktemp("long") / "long.riffle"
    replay(1, "--synthetic", "vpic", "--records", 4000, "--steps", 120, "--id", "id", "-o", path)
    return path


def assert_holds(file, rows, steps, paths):
    assert sorted(map(int, file["data"])) == list(steps)
    for step in steps:
        (species,) = file[f"data/{step}/particles"].values()
        expected = rows[rows["step"] == step]
        for name in set(rows.dtype.names) - {"step"}:
            dataset, values = species[paths.get(name, name)], expected[name]
            if values.dtype.kind == "S":
                dataset, values = dataset["0"], values.astype("S8").view("<u8")
            assert dataset.dtype == values.dtype and dataset[:].tobytes() == values.tobytes()
        assert species["positionOffset/x"].attrs["shape"].tolist() == [len(expected)]


def assert_unit(species, path, size, dimension):
    assert species[path].attrs["unitSI"] == pytest.approx(size, rel=1e-9, abs=0)
    assert species[path.split("/")[0]].attrs["unitDimension"].tolist() == dimension + [0, 0, 0]


def described(riffle, path):
    info = strict_json(riffle("info", path, "--json").stdout)
    for name in "input_format", "species":
        info["attributes"].pop(name, None)
    steps = [[s["step"], s["time"], s["attributes"], s.get("weight")] for s in info["steps"]]
    fields = [[field[name] for name in ("name", "type", "unit")] for field in info["fields"]]
    return info["key"], info["id"], fields, info["attributes"], steps


@pytest.fixture
def assert_round_trip(riffle, replay, rows_of, tmp_path):
    def check(dataset, *selection, name="export.h5", flags=()):
        folder, copy = tmp_path / "export", tmp_path / "copy.riffle"
        folder.mkdir()
        riffle("query", dataset, *selection, *flags, "-o", folder / name)
        replay(2, folder, "-o", copy)
        assert_same_records(rows_of("query", copy), rows_of("query", dataset, *selection))
        assert described(riffle, copy) == described(riffle, dataset)

    return check


@pytest.mark.parametrize(
    "command",
    [
        ["query"],
        ["query", "--range", "1e30:2e30"],
        ["query", "--where", "step != 100", "--unordered"],
        ["top", "-n", 5, "--step", "250,0,100"],
        ["track", "--ids", f"2,4,2600,{2**64 - 1}"],
    ],
)
def test_a_file_and_a_series_hold_the_rows(riffle, h5py, rows_of, sample, tmp_path, command):
    command = [command[0], sample.path, *command[1:]]
    rows = rows_of(*command)
    riffle(*command, "-o", tmp_path / "all.h5")
    with h5py.File(tmp_path / "all.h5") as file:
        assert file.attrs["iterationEncoding"] == b"groupBased"
        assert_holds(file, rows, sample.steps, SAMPLE_PATHS)
    riffle(*command, "-o", tmp_path / "s_%04T.h5")
    for step in sample.steps:
        with h5py.File(tmp_path / f"s_{step:04}.h5") as file:
            assert file.attrs["iterationFormat"] == b"s_%04T.h5"
            assert_holds(file, rows, [step], SAMPLE_PATHS)


def test_more_rows_than_the_buffers_hold(riffle, h5py, rows_of, long_run, tmp_path):
    paths = {"w": "weighting"}
    for axis in "xyz":
        paths.update({axis: f"position/{axis}", f"u{axis}": f"momentum/{axis}"})
    (tmp_path / "ids").write_text("\n".join(map(str, range(4000))))
    command = ["track", long_run, "--ids-from", tmp_path / "ids"]
    rows = rows_of(*command)
    riffle(*command, "-o", tmp_path / "paths.h5")
    with h5py.File(tmp_path / "paths.h5") as file:
        assert len(rows) == 480_000
        assert_holds(file, rows, range(120), paths)
    assert sorted(os.listdir(tmp_path)) == ["ids", "paths.h5", "rows.npy"]


def test_a_step_larger_than_the_buffer(write_sample, assert_round_trip, h5py, tmp_path):
    fields = [("x", "<f8"), ("pad", "S19")] + [(f"f{i}", "<i8") for i in range(30)]
    records = np.zeros(70_000, fields)
    random = np.random.default_rng(1)
    for name in records.dtype.names:
        records[name] = random.integers(0, 2**63 if name == "pad" else 999, len(records))
    assert_round_trip(write_sample({3: records}, "--key", "x").path)
    with h5py.File(tmp_path / "export" / "export.h5") as file:
        species = file["data/3/particles/part"]
        assert species["pad/2"].chunks and species["positionOffset/x"].attrs["shape"] == [70_000]


def test_round_trip_of_a_series_with_an_empty_step(assert_round_trip, sample):
    assert_round_trip(sample.path, "--where", "step > 0", name="s%T.h5", flags=["--mass", "proton"])


def test_round_trip_of_nothing(assert_round_trip, sample):
    assert_round_trip(sample.path, "--range", "1e30:2e30")


def test_round_trip_of_signed_ids_and_bytes(assert_round_trip, odd_sample, h5py, tmp_path):
    assert_round_trip(odd_sample.path)
    with h5py.File(tmp_path / "export" / "export.h5") as file:
        ids = file["data/7/particles/part/id"][:]
    assert ids.tolist() == [label % 2**64 for label in range(-4, 4)]


@pytest.mark.parametrize(
    "source", [["vpic-ids"], ["warpx"], ["lammps-impact", "--key", "c_ke", "--step", "last"]]
)
def test_round_trip_of_real_output(assert_round_trip, replay, sample_data, tmp_path, source):
    replay(2, sample_data / source[0], *source[1:], "-o", tmp_path / "run.riffle")
    assert_round_trip(tmp_path / "run.riffle", "--sample", 0.05)


def test_any_name_becomes_a_record(riffle, h5py, write_sample, assert_round_trip, tmp_path):
    names = {"γ": "field", "c_s[1]": "c_s_1_", "c_s_1": "c_s_1", "a/b": "a_over_b", "r": "r_"}
    names.update({"position": "position_", "xOffset": "xOffset", ".": "field_", "id": "id_"})
    records = np.array([tuple(range(len(names)))], [(name, "<f4") for name in names])
    odd = write_sample({0: records}, "--key", "γ")
    assert_round_trip(odd.path)
    notes = riffle("query", odd.path, "-o", tmp_path / "a.h5").stderr
    assert "'a/b' as a_over_b" in notes and "lacks the position" in notes
    with h5py.File(tmp_path / "a.h5") as file:
        found = {name: record[0] for name, record in file["data/0/particles/part"].items()}
    assert found == {name: value for value, name in enumerate(names.values())}


def test_expressions_come_back_as_fields(riffle, replay, rows_of, sample, tmp_path):
    command = ["query", sample.path, "--define", "y=2*x", "--fields", "step,x/w,y,energy"]
    riffle(*command, "-o", tmp_path / "a.h5")
    replay(1, tmp_path / "a.h5", "-o", tmp_path / "a.riffle")
    assert_same_records(rows_of("query", tmp_path / "a.riffle"), rows_of(*command))


def test_what_is_unknown_is_said_and_not_invented(riffle, h5py, long_run, tmp_path):
    notes = riffle("top", long_run, "-n", 2, "--step", 5, "-o", tmp_path / "a.h5").stderr
    for words in "mass is not known", "charge is not known", "no scale is known for time, x, y, z":
        assert words in notes
    with h5py.File(tmp_path / "a.h5") as file:
        species = file["data/5/particles/particles"]
        assert "charge" not in species and species["mass"].attrs["value"] == 0
        assert_unit(species, "momentum/x", 1, NONE)
        assert_unit(species, "energy", 1, NONE)


def test_options_give_the_scales(riffle, h5py, long_run, tmp_path):
    flags = ["--mass", "electron", "--charge", "-1e", "--species", "e1", "--unit", "x,y,z=5.3um"]
    flags += ["--unit", "time=17.7 fs", "--unit", "ex=2 GV/m", "--unit", "ey=MeV/c^2"]
    assert not riffle("top", long_run, "-n", 2, "--step", 5, *flags, "-o", tmp_path / "a.h5").stderr
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["data/5"].attrs["timeUnitSI"] == pytest.approx(17.7e-15, abs=0)
        species = file["data/5/particles/e1"]
        assert species["mass"].attrs["value"] == ELECTRON and species["charge"].attrs["value"] == -E
        assert_unit(species, "position/z", 5.3e-6, LENGTH)
        assert_unit(species, "momentum/y", ELECTRON * C, MOMENTUM)
        assert_unit(species, "energy", ELECTRON * C**2, ENERGY)
        assert_unit(species, "ex", 2e9, [1, 1, -3, -1])
        assert_unit(species, "ey", 1e6 * E / C**2, MASS)
        assert_unit(species, "charge", 1, CHARGE)
        for name, expected in {"weighting": (1, 1), "momentum": (0, 1), "position": (0, 0)}.items():
            attributes = species[name].attrs
            assert (attributes["macroWeighted"], attributes["weightingPower"]) == expected


def test_units_as_people_type_them(riffle, h5py, long_run, tmp_path):
    flags = ["--mass", "1", "--charge", "-1", "--unit", "x, y = 2 \u212b", "--unit", "ex=mc**2"]
    notes = riffle("top", long_run, "-n", 1, "--step", 5, *flags, "-o", tmp_path / "a.h5").stderr
    assert "1 kilograms" in notes and "-1 coulombs" in notes
    with h5py.File(tmp_path / "a.h5") as file:
        assert_unit(file["data/5/particles/particles"], "position/y", 2e-10, LENGTH)
        assert_unit(file["data/5/particles/particles"], "ex", C**2, ENERGY)


@pytest.mark.parametrize("edit", ["unit", "offset", "record", "type", "time"])
def test_an_edited_export_is_read_in_si(riffle, replay, h5py, rows_of, long_run, tmp_path, edit):
    command = ["top", long_run, "-n", 3, "--step", "4,5", "--fields", "step,x,energy"]
    expected = rows_of(*command)
    x, later = expected["x"].astype("f8") * 2, expected["step"] == 5
    riffle(*command, "--unit", "x=2m", "-o", tmp_path / "a.h5")
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        species = file["data/5/particles/particles"]
        if edit == "unit":
            species["position/x"].attrs["unitSI"] = 8.0
            x[later] *= 4
        elif edit == "offset":
            species["positionOffset/x"].attrs["value"] = 7.0
            x[later] += 7
        elif edit == "record":
            species["spin"] = file["data/4/particles/particles/spin"] = [0.5] * 3
        elif edit == "type":
            del species["position/x"]
            species["position/x"] = x[later]
        else:
            file["data/5"].attrs["timeUnitSI"] = 1e-15
    done = replay(2, tmp_path / "a.h5", "-o", tmp_path / "a.riffle")
    assert done.stderr.count("is not as Riffle exported it") == 1
    rows = rows_of("query", tmp_path / "a.riffle")
    assert sorted(zip(rows["step"], rows["x"])) == sorted(zip(expected["step"], x))
    assert edit != "record" or rows["spin"].tolist() == [0.5] * 6


def test_lammps_units(riffle, replay, h5py, tmp_path):
    (tmp_path / "md.lammpstrj").write_text(
        "ITEM: UNITS\nreal\nITEM: TIME\n2.5\nITEM: TIMESTEP\n10\nITEM: NUMBER OF ATOMS\n1\n"
        "ITEM: BOX BOUNDS pp pp pp\n0 1\n0 1\n0 1\nITEM: ATOMS id xu vx fx mass q\n1 2 3 4 5 6\n"
    )
    replay(1, tmp_path / "md.lammpstrj", "--key", "vx", "-o", tmp_path / "md.riffle")
    assert not riffle("query", tmp_path / "md.riffle", "-o", tmp_path / "md.h5").stderr
    with h5py.File(tmp_path / "md.h5") as file:
        assert [file["data/10"].attrs[name] for name in ("time", "timeUnitSI")] == [2.5, 1e-15]
        species = file["data/10/particles/particles"]
        assert_unit(species, "position/x", 1e-10, LENGTH)
        assert_unit(species, "vx", 1e5, [1, 0, -1, 0])
        assert_unit(species, "fx", 4184 / 6.02214076e23 / 1e-10, [1, 1, -2, 0])
        assert_unit(species, "mass", 1.66053906892e-27, MASS)
        assert_unit(species, "charge", E, CHARGE)


@pytest.mark.parametrize(
    "command, message",
    [
        ("hist -o a.h5", "records of query, top or track"),
        ("quantile 0.5 -o a.h5", "records of query, top or track"),
        ("query --batch - -o a.h5", "records of query, top or track"),
        ("query --mass electron -o a.npy", "add -o FILE.h5"),
        ("query --mass heavy -o a.h5", "not a mass"),
        ("query --charge 3m -o a.h5", "not a charge"),
        ("query --species a/b -o a.h5", "only letters"),
        ("query --unit x -o a.h5", "not A,B=UNIT"),
        ("query --unit x=furlong -o a.h5", "not a known unit"),
        ("query --unit x=J/kg*K -o a.h5", "not a known unit"),
        ("query --unit energy=m*c^2 -o a.h5", "not a known unit"),
        ("query --unit x=5.3e-6 -o a.h5", "not a length"),
        ("query -o a_%06d.h5", "number is %T"),
        ("query --unit time=m -o a.h5", "not a time"),
        ("query --unit x,enrgy=m -o a.h5", "did you mean 'energy'?"),
        ("query --fields x,x -o a.h5", "two columns named 'x'"),
        ("query --fields time -o a.h5", "a field besides"),
        ("query -o %T/a.h5", "%T once"),
        ("query -o %T_%T.h5", "%T once"),
    ],
)
def test_wrong_usage(riffle, sample, tmp_path, command, message):
    name, *rest = command.split()
    assert message in riffle(name, sample.path, *rest, cwd=tmp_path, status=2).stderr
    assert not os.listdir(tmp_path)


def test_a_failed_series_leaves_the_old_files(riffle, sample, tmp_path):
    (tmp_path / "s0.h5").write_text("precious")
    (tmp_path / "s250.h5").mkdir()
    assert "s250.h5" in riffle("query", sample.path, "-o", tmp_path / "s%T.h5", status=1).stderr
    assert sorted(os.listdir(tmp_path)) == ["s0.h5", "s250.h5"]
    assert (tmp_path / "s0.h5").read_text() == "precious"


def test_an_interrupted_series_leaves_nothing(bin_dir, long_run, tmp_path):
    with subprocess.Popen([bin_dir / "riffle", "query", long_run, "-o", tmp_path / "%T.h5"]) as job:
        while len(os.listdir(tmp_path)) < 3 and job.poll() is None:
            time.sleep(0.001)
        job.terminate()
    hidden = [name for name in os.listdir(tmp_path) if name.startswith(".")]
    assert job.returncode in (0, -signal.SIGTERM) and not hidden


def test_a_series_needs_few_descriptors_and_notes_old_files(riffle, long_run, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    command = ["top", long_run, "-n", 1, "--fields", "x", "-o", tmp_path / "%T.h5"]
    assert "not of this export" not in riffle(*command, preexec_fn=limit).stderr
    assert sorted(os.listdir(tmp_path)) == sorted(f"{step}.h5" for step in range(120))
    assert "119.h5 is not of this export" in riffle(*command, "--step", "0:118").stderr
