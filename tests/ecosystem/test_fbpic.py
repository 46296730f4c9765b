"""The example that indexes a live FBPIC run, against that run's own openPMD files."""

import importlib.util
import sys

import numpy as np
import pytest

h5py = pytest.importorskip("h5py")
pytest.importorskip("mpi4py")
pytest.importorskip("pyfftw")  # FBPIC needs it or an old MKL, but its conda package brings neither
constants = pytest.importorskip("scipy.constants")
# Importing FBPIC would start MPI here, after which this process could launch no ranks.
if importlib.util.find_spec("fbpic") is None:
    pytest.skip("could not import 'fbpic'", allow_module_level=True)


def own_output(folder, step):
    with h5py.File(folder / "hdf5" / f"data{step:08}.h5") as file:
        iteration = file["data"][str(step)]
        species = iteration["particles/electrons"]
        columns = {"id": species["id"][:], "w": species["weighting"][:]}
        for axis in "xyz":
            columns[axis] = species["position"][axis][:]
            columns["p" + axis] = species["momentum"][axis][:]
        facts = {name: species[name].attrs["value"] for name in ("mass", "charge")}
        order = np.argsort(columns["id"])
        return {name: each[order] for name, each in columns.items()}, iteration.attrs["time"], facts


def test_the_dataset_equals_fbpics_own_output(mpirun, source_dir, tmp_path):
    import riffle

    example = source_dir / "apps/examples/fbpic_wakefield.py"
    mpirun(
        2, sys.executable, example, tmp_path / "wake.riffle",
        "--iterations", 5, "--period", 2, "--cells", 128, 4, "--openpmd", tmp_path / "diags",
        env={"NUMBA_DISABLE_JIT": 1, "FBPIC_DISABLE_THREADING": 1, "OMP_NUM_THREADS": 1},
        timeout=300,
    )
    dataset = riffle.open(tmp_path / "wake.riffle")
    assert dataset.steps.tolist() == [0, 2, 4]
    for step, time in zip(dataset.steps, dataset.times):
        expected, own_time, facts = own_output(tmp_path / "diags", step)
        assert time == own_time
        assert dataset.attributes == {"species": "electrons", **facts}
        rows = dataset.query(step=step)
        assert len(rows["id"]) > 1000 and dataset.step_info(step)["ranks"] == 2
        rows = {name: column[np.argsort(rows["id"])] for name, column in rows.items()}
        mc = facts["mass"] * constants.c
        rows.update({"p" + axis: mc * rows["u" + axis] for axis in "xyz"})
        for name, column in expected.items():
            np.testing.assert_array_equal(rows[name], column, name)
        u2 = sum((expected["p" + axis] / mc) ** 2 for axis in "xyz")
        energy = np.expm1(np.log1p(u2) / 2)
        np.testing.assert_allclose(rows["energy"], energy, rtol=1e-13, atol=1e-300)
    assert dataset.top(1, step="last")["energy"][0] > 0.01
