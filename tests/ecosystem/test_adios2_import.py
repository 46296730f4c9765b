"""openPMD series in BP4 and BP5, as openPMD-api writes them, against whole records in NumPy."""

import json
import os
import shutil
import sys

import numpy as np
import pytest

io = pytest.importorskip("openpmd_api")
if not io.variants["adios2"] or os.environ.get("RIFFLE_TEST_ADIOS2") == "0":
    pytest.skip("this build, or openpmd_api, has no ADIOS2", allow_module_level=True)

SCALAR = io.Mesh_Record_Component.SCALAR
MASS, SPEED_OF_LIGHT = 9.1093837015e-31, 299792458.0
IS_RECENT = tuple(map(int, io.__version__.split(".")[:2])) >= (0, 16)
BZIP2 = '{"adios2": {"dataset": {"operators": [{"type": "bzip2"}]}}}'


def energy_of(fields):
    squared = sum((fields[p] / (fields["mass"] * SPEED_OF_LIGHT)) ** 2 for p in ("px", "py", "pz"))
    return squared / (np.sqrt(1 + squared) + 1)


def put_species(iteration, name, count, seed, blocks=3, storage="{}"):
    """Writes particles in blocks that are out of order, and gives the fields that they make."""
    random = np.random.default_rng(seed)
    species = iteration.particles[name]
    edges = np.linspace(0, count, blocks + 1).astype(int)

    def put(record, axis, values, unit=1.0):
        component = species[record][axis]
        component.reset_dataset(io.Dataset(values.dtype, [count], storage))
        component.unit_SI = unit
        if values.ndim == 0 and count > 0:
            component.make_constant(values.item())
        for block in random.permutation(blocks) if values.ndim and count else []:
            part = values[edges[block]:edges[block + 1]].copy()
            component.store_chunk(part, [edges[block]], [len(part)])
        return np.broadcast_to(values, count)

    fields = {
        "id": put("id", SCALAR, np.arange(count, dtype="u8") + np.uint64(2**63 + seed)),
        "level": put("level", SCALAR, random.integers(-5, 5, count, "i2")),
        "mass": put("mass", SCALAR, np.array(MASS)),
        "weighting": put("weighting", SCALAR, 1 + random.random(count).round(2)),
    }
    for axis in "xyz":
        position = put("position", axis, random.random(count, "f4").round(2), unit=0.5).astype("f8")
        fields[axis] = 0.5 * position + put("positionOffset", axis, np.array(float(seed)))
        momentum = put("momentum", axis, 1e-21 * random.normal(size=count).round(2))
        fields["p" + axis] = momentum / fields["weighting"]
    species["momentum"].unit_dimension = {
        io.Unit_Dimension.M: 1, io.Unit_Dimension.L: 1, io.Unit_Dimension.T: -1}
    species["momentum"].set_attribute("macroWeighted", np.uint32(1))
    species["momentum"].set_attribute("weightingPower", 1.0)
    species.set_attribute("label", f"seed {seed}")
    return fields


def write_series(path, counts, config=None, access=io.Access.create, seed=0, **layout):
    """`counts` has the electrons of each step, or None for a step with only ions."""
    series = io.Series(str(path), access, json.dumps(config or {}))
    model = {}
    for step, count in counts.items():
        iteration = series.write_iterations()[step]
        iteration.time, iteration.time_unit_SI = float(step), 0.25
        put_species(iteration, "ions", 5, 99)
        if count is not None:
            model[step] = put_species(iteration, "e", count, seed + step, **layout)
        iteration.close()
    series.close()
    return model


@pytest.fixture
def check(tmp_path, replay, riffle):
    """check(model, *args): replays the electrons, compares them, and gives the messages."""

    def replay_and_compare(model, *args, ranks=3, status=0):
        out = tmp_path / "out.riffle"
        shutil.rmtree(out, ignore_errors=True)
        log = replay(ranks, *args, "--species", "e", "-o", out, status=status, timeout=60).stderr
        if not model:
            return log
        steps = json.loads(riffle("info", out, "--json").stdout)["steps"]
        assert [step["step"] for step in steps] == sorted(model)
        riffle("query", out, "-o", tmp_path / "rows.npy")
        rows = np.load(tmp_path / "rows.npy")
        for step, fields in model.items():
            assert set(rows.dtype.names) == {"step", "energy", *fields}
            found = rows[rows["step"] == step]
            found, order = found[np.argsort(found["id"])], np.argsort(fields["id"])
            for name, values in fields.items():
                assert found[name].dtype == values.dtype, name
                assert np.array_equal(found[name], values[order]), (step, name)
            np.testing.assert_allclose(found["energy"], energy_of(fields)[order], rtol=1e-13)
        return log

    return replay_and_compare


@pytest.mark.parametrize("extension", ["bp4", "bp5"])
@pytest.mark.parametrize("encoding", ["file", "group", "variable"])
def test_encodings(tmp_path, check, riffle, encoding, extension):
    name = f"diag/run_%06T.{extension}" if encoding == "file" else f"diag/run.{extension}"
    counts = {0: 100, 5: 0, 10: 1001, 15: None, 20: 7, 25: None}
    model = write_series(tmp_path / name, counts, {"iteration_encoding": encoding + "_based"})
    (tmp_path / "diag" / "paraview.pmd").write_text(name[5:] + "\n")
    log = check(model, tmp_path / "diag")
    assert "passed over steps 15, 25" in log and "ADIOS2" not in log and "killed" not in log
    steps = json.loads(riffle("info", tmp_path / "out.riffle", "--json").stdout)["steps"]
    assert [(step["time"], step["attributes"]["label"]) for step in steps] == [
        (step / 4, f"seed {step}") for step in model]


def test_a_directory_however_it_is_named(tmp_path, check):
    model = write_series(tmp_path / "run.bp", {1: 9, 2: 8, 3: None})
    check({2: model[2]}, f"{tmp_path}/run.bp/", tmp_path / "run.bp", "--step", "last", ranks=2)
    assert "name the whole directory" in check({}, tmp_path / "run.bp/data.0", ranks=1, status=1)


@pytest.mark.parametrize("encoding", ["group", "variable"])
def test_a_restart_that_appends(tmp_path, check, encoding):
    path, config = tmp_path / "run.bp5", {"iteration_encoding": encoding + "_based"}
    model = write_series(path, {0: 10, 10: 30}, config)
    again = {10: 20, 20: 5} if encoding == "variable" else {20: 5}
    model.update(write_series(path, again, config, io.Access.append, seed=1))
    check(model, path, ranks=2)


@pytest.mark.parametrize("extension", ["bp4", "bp5"])
def test_compressed_blocks(tmp_path, check, extension):
    path = tmp_path / f"run.{extension}"
    check(write_series(path, {0: 4000}, blocks=2, storage=BZIP2), path)


@pytest.mark.skipif(not IS_RECENT, reason="this openpmd_api cannot start a step at a flush")
@pytest.mark.parametrize("flatten", ["on", "off"])
def test_a_species_that_grows_over_flushes(tmp_path, replay, riffle, flatten):
    """As WarpX's back-transformed diagnostics do."""
    config = {"adios2": {"engine": {"parameters": {"FlattenSteps": flatten}}}}
    series = io.Series(str(tmp_path / "in" / "lab_%T.bp5"), io.Access.create, json.dumps(config))
    x, values = series.iterations[1].particles["e"]["position"]["x"], np.arange(30.0)
    for end in (10, 20, 30):
        x.reset_dataset(io.Dataset(values.dtype, [end]))
        x.store_chunk(values[end - 10:end], [end - 10], [10])
        series.flush('adios2.engine.preferred_flush_target = "new_step"')
    series.close()
    replay(2, tmp_path / "in", "-o", tmp_path / "out.riffle")
    riffle("query", tmp_path / "out.riffle", "-o", tmp_path / "rows.npy")
    assert np.array_equal(np.sort(np.load(tmp_path / "rows.npy")["x"]), values)


def write_ten_rows(path, values):
    series = io.Series(str(path), io.Access.create)
    species = series.iterations[0].particles["e"]
    for component, stored in ((species["position"]["x"], np.arange(10.0)),
                              (species["kind"][SCALAR], values)):
        component.reset_dataset(io.Dataset(stored.dtype, [10]))
        component.store_chunk(stored, [0], [len(stored)])
    series.close()
    return path


@pytest.mark.parametrize("extension", ["bp4", "bp5"])
@pytest.mark.parametrize("dtype", ["f4", "u1", "i2", "u8"])
def test_rows_that_no_block_covers(tmp_path, check, replay, riffle, dtype, extension):
    # The first value has the bits by which the reader looks for such rows.
    values = np.arange(10, dtype=dtype)
    values[0] = np.array([0x7FF9A5C37FF9A5C3], "u8").view(dtype)[0]
    part = write_ten_rows(tmp_path / f"part.{extension}", values[:7])
    log = check({}, part, "--key", "x", ranks=2, status=1)
    assert "kind is unfinished: row 7 was never written" in log

    whole = write_ten_rows(tmp_path / f"whole.{extension}", values)
    replay(2, whole, "--key", "x", "-o", tmp_path / "whole.riffle")
    riffle("query", tmp_path / "whole.riffle", "-o", tmp_path / "rows.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "rows.npy")["kind"], values)


@pytest.mark.parametrize("extension", ["bp4", "bp5"])
def test_damage_costs_only_its_step(tmp_path, check, extension):
    def cut(path):
        os.truncate(path, path.stat().st_size // 2)

    def empty(path):
        os.truncate(path, 0)

    harms = [(name, harm) for harm in (cut, empty, os.remove)
             for name in ["md.idx", "md.0", "data.0"] + ["mmd.0"] * (extension == "bp5")]
    folder = tmp_path / "diag"
    model = write_series(folder / f"run_%T.{extension}", dict.fromkeys(range(len(harms) + 2), 500))
    for step, (name, harm) in enumerate(harms, 1):
        harm(folder / f"run_{step}.{extension}" / name)
        del model[step]
    log = check(model, folder, ranks=2, status=1)
    assert "unfinished or damaged" in log and f"and {len(harms) - 1} more" in log
    assert "[ADIOS2" not in log
    check({0: model[0]}, folder, "--step", 0, ranks=1)


KILLED_WRITER = """
import json, os, sys
sys.path.insert(0, sys.argv[1])
from test_adios2_import import io, put_species
series = io.Series(sys.argv[2], io.Access.create, '{"iteration_encoding": "variable_based"}')
for step in range(3):
    iteration = series.write_iterations()[step]
    put_species(iteration, "e", 50, step)
    iteration.close() if step < 2 else series.flush()
os._exit(0)
"""


@pytest.mark.parametrize("extension", ["bp4", "bp5"])
def test_a_killed_writer_is_not_waited_for(tmp_path, check, run, extension):
    path = tmp_path / f"run.{extension}"
    run(sys.executable, "-B", "-c", KILLED_WRITER, os.path.dirname(__file__), path)
    model = write_series(tmp_path / "whole.bp5", {0: 50, 1: 50})
    assert "still running or was killed" in check(model, path, ranks=2)
    os.truncate(path / "data.0", 100)
    assert "unfinished or damaged" in check({}, path, ranks=2, status=1)


def read_electrons(path):
    series = io.Series(str(path), io.Access.read_only)
    ((step, iteration),) = series.iterations.items()
    species = iteration.particles["e"]

    def load(record, axis=SCALAR):
        values = species[record][axis].load_chunk()
        series.flush()
        return values if values.dtype.kind in "iu" else values * species[record][axis].unit_SI

    fields = {name: load(name) for name in ("id", "mass", "charge", "weighting", "tag")}
    for axis in species["position"]:
        fields[axis] = load("position", axis) + load("positionOffset", axis)
    fields.update({"p" + axis: load("momentum", axis) for axis in "xyz"})
    series.close()
    return step, fields


@pytest.mark.parametrize("folder, counts", [
    ("adios2-bp5", [512]), ("mixed-backends/series", [512, 345, 194])])
def test_warpx(sample_data, check, folder, counts):
    folder = sample_data / "reports" / folder
    if not folder.is_dir():
        pytest.skip(f"no {folder}")
    if any(folder.glob("*.h5")) and os.environ.get("RIFFLE_TEST_HDF5") == "0":
        pytest.skip("this build has no HDF5")
    model = dict(map(read_electrons, sorted(folder.iterdir())))
    assert [len(fields["id"]) for fields in model.values()] == counts
    assert energy_of(model[0]).max() == pytest.approx(9.0565, abs=1e-4)
    check(model, folder)


@pytest.mark.parametrize("extension", ["h5", "bp4", "bp5"])
def test_a_copy_of_an_export_comes_back_as_it_was(tmp_path, replay, riffle, run, extension):
    if os.environ.get("RIFFLE_TEST_HDF5") == "0":
        pytest.skip("this build has no HDF5")
    original, export, copy = tmp_path / "a.riffle", tmp_path / "a.h5", tmp_path / f"b.{extension}"
    replay(1, "--synthetic", "vpic", "--records", 50, "--steps", 3, "--id", "id", "-o", original)
    selection = ["--where", "step != 1"]
    riffle("query", original, *selection, "--mass", "electron", "--unit", "x=2um", "-o", export)
    run(sys.executable, "-m", "openpmd_api.pipe", "--infile", export, "--outfile", copy)
    replay(2, copy, "-o", tmp_path / "b.riffle")
    rows = riffle("query", tmp_path / "b.riffle").stdout.splitlines()
    assert len(rows) == 101
    assert sorted(rows) == sorted(riffle("query", original, *selection).stdout.splitlines())
