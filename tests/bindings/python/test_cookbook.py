"""Runs the Python blocks of docs/cookbook.md, and compares their results with NumPy's.

The blocks share their variables. Those that follow the heading of the beam need `beam.riffle`, and
the others `run.riffle`. Each is made from generated records, and also from the sample data.
The last block is a program for MPI.
"""

import importlib.util
import os
import re
import runpy
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from record_files import replay_records

import riffle

C = 299792458.0

# From openPMD-viewer 1.11.0 (github.com/openPMD/openPMD-viewer, BSD-3-Clause-LBNL), for the sample
# `warpx` with select={"uz": [5, None]}: LpaDiagnostics.get_emittance in x, then get_energy_spread.
VIEWER = {
    0: (np.nan, np.nan, np.nan),
    300: (8.023527246333288e-08, 3.5960917387394624, 1.0193637025454618),
    600: (1.8790011918408082e-06, 7.056591853705182, 3.929259161210795),
    900: (2.6983060932364438e-06, 7.688461475510928, 5.4161000375298505),
    1200: (3.2271206942766205e-06, 10.260199205682012, 6.5228263717557455),
}


@pytest.fixture(scope="module")
def models(source_dir):
    return runpy.run_path(source_dir / "tests" / "apps" / "replay" / "models.py")


@pytest.fixture(scope="module")
def blocks(source_dir):
    page = (source_dir / "docs" / "cookbook.md").read_text()
    parts = re.split(r"\n## (?:Get a beam's|Share a)", page)
    return [re.findall(r"(?ms)^```python\n(.*?)^```$", part) for part in parts]


@pytest.fixture
def cook(blocks, tmp_path, monkeypatch):
    """cook(part) runs the blocks before the beam's heading (0) or after it (1)."""
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    variables = {}
    exec("\n".join(re.findall(r"(?m)^import .*", blocks[0][0])), variables)

    def run_part(part):
        for block in blocks[part]:
            exec(block, variables)
        assert len(list(tmp_path.glob("*.png"))) == 1
        return variables

    yield run_part
    variables["plt"].close("all")


def as_records(columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns)).view(np.ndarray)


@pytest.fixture(params=["generated", "vpic-ids"])
def electrons(request, models, replay, tmp_path):
    """Writes run.riffle, and returns its records."""
    if request.param == "generated":
        random, steps, count = np.random.default_rng(5), {}, 20_000
        for step in (0, 50, 100):
            u = random.normal(0, 0.3 + step / 1000, (3, count)).astype("f4")
            steps[step] = as_records({
                "energy": models["kinetic_energy"](*u).astype("f4"),
                "x": random.uniform(0, 128, count),
                "z": random.normal(0, 10, count),
                **dict(zip(["ux", "uy", "uz"], u)),
                "w": random.uniform(1, 2, count).astype("f4"),
                "id": random.permutation(count).astype("u8"),
            })
        replay_records(replay, tmp_path / "run.riffle", steps, "--id", "id")
        return steps

    folder = request.getfixturevalue("sample_data") / request.param
    replay(4, folder, "-o", tmp_path / "run.riffle")
    # The model expects two annotations after the IDs, so it is given copies that have blank ones.
    padded = tmp_path / "padded"
    padded.mkdir()
    for file in folder.iterdir():
        data = file.read_bytes()
        count = int.from_bytes(data[111:115], "little")
        (padded / file.name).write_bytes(data + bytes(16 + 8 * count))
    return {step: as_records(fields) for step, fields in sorted(models["vpic"](padded).items())}


def assert_binned(counts, edges, values, weights):
    values = [each.astype("f8") for each in values]
    expected, _ = np.histogramdd(values, edges, weights=weights.astype("f8"))
    assert np.count_nonzero(expected) > 20
    assert_allclose(counts, expected, rtol=1e-12)


def assert_grid(grid, edges, values, weights):
    # A bound is rounded to a float32 field's type, so an outer edge may move by that much.
    for ours, theirs in zip(grid.edges, edges, strict=True):
        assert_allclose(ours, theirs, rtol=1e-7, atol=1e-15)
    (counts,) = grid.counts
    assert_binned(counts, grid.edges, values, weights)


def check_spectra(made, steps, last):
    edges = made["spectra"].edges
    assert_allclose(edges, np.geomspace(0.01, 2, 41), rtol=1e-7)
    for counts, records in zip(made["spectra"].counts, steps.values(), strict=True):
        assert_binned(counts, [edges], [records["energy"]], records["w"])
    box = last[(abs(last["x"] - 64) < 16) & (abs(last["z"]) < 4)]
    assert_binned(made["in_box"].counts[0], [edges], [box["energy"]], box["w"])

    ordered = np.sort(last, order="energy")
    running = np.cumsum(ordered["w"], dtype="f8")
    places = np.searchsorted(running, running[-1] * np.array([0.5, 0.99]))
    assert_array_equal(made["marks"], ordered["energy"][places])


def check_maps(made, last):
    edges = [np.linspace(-24, 24, 49), np.linspace(-2, 2, 41)]
    assert_grid(made["phase"], edges, [last["z"], last["uy"]], last["w"])

    threshold = np.quantile(last["energy"], 0.9, method="inverted_cdf")
    assert made["threshold"] == threshold
    tail = last[last["energy"] >= threshold]
    edges = [np.linspace(0, 128, 33), np.linspace(-24, 24, 17)]
    assert_grid(made["tail"], edges, [tail["x"], tail["z"]], tail["w"])

    ux, uy, uz = (last[name].astype("f8") for name in ("ux", "uy", "uz"))
    angle = np.degrees(np.arctan2(np.hypot(uy, uz), ux))
    edges = [np.linspace(0, 180, 19), np.geomspace(0.01, 2, 21)]
    assert_grid(made["pitch"], edges, [angle, last["energy"]], last["w"])


def check_temperature(made, steps):
    for row, records in enumerate(steps.values()):
        sheet = records[abs(records["z"]) < 4]
        u = np.array([sheet["ux"], sheet["uy"], sheet["uz"]], "f8")
        v = u / (1 + sheet["energy"].astype("f8"))
        tensor = np.cov(u, v, aweights=sheet["w"], ddof=0)[:3, 3:]
        assert_allclose(made["tensor"][row], tensor, rtol=0, atol=1e-14)
        assert_allclose(made["parallel"][row], tensor[0, 0], rtol=1e-12)
        assert_allclose(made["across"][row], np.trace(tensor[1:, 1:]) / 2, rtol=1e-12)


def check_heated(made, steps, last):
    cold = steps[0]["id"][steps[0]["energy"] < np.float32(0.1)]
    heated = last[(last["energy"] > 0.5) & np.isin(last["id"], cold)]
    assert made["number_heated"] == len(heated) > 6
    ids = np.sort(heated, order="energy")["id"][::-1][:6]
    assert_array_equal(made["tracks"].ids, ids)
    paths = np.array([[r[r["id"] == each][0] for r in steps.values()] for each in ids])
    assert_array_equal(made["tracks"]["energy"], paths["energy"])
    assert_allclose(made["tracks"]["x"], np.unwrap(paths["x"], period=128), rtol=0, atol=1e-12)
    assert_array_equal(made["gain"], paths["energy"][:, -1] - paths["energy"][:, 0])


def check_sample(made, steps):
    few = made["few"]
    ids = few["id"][few["step"] == 0]
    expected = 0.05 * len(steps[0])
    assert abs(len(ids) - expected) < 4 * expected**0.5
    assert set(few["step"]) == {0, max(steps)}
    for estimate, (step, records) in zip(made["estimate"], steps.items(), strict=True):
        kept = np.sort(records[np.isin(records["id"], ids)], order="energy")
        if step in few["step"]:
            assert_array_equal(few["energy"][few["step"] == step], kept["energy"])
        assert_allclose(estimate, np.average(kept["energy"].astype("f8"), weights=kept["w"]), 1e-6)
        assert_allclose(estimate, np.average(records["energy"], weights=records["w"]), rtol=0.1)


def test_reconnection(cook, electrons):
    made = cook(0)
    last = electrons[max(electrons)]
    check_spectra(made, electrons, last)
    check_maps(made, last)
    check_temperature(made, electrons)
    check_heated(made, electrons, last)
    check_sample(made, electrons)


def beam_figures(made):
    return np.c_[made["emittance"], made["mean_energy"], made["energy_spread"]]


def check_beam(made, steps):
    for figures, records in zip(beam_figures(made), steps.values(), strict=True):
        beam = records[records["pz"] / (records["mass"] * C) > 5]
        if len(beam) == 0:
            assert np.isnan(figures).all()
            continue
        x, ux, w = beam["x"], beam["px"] / (beam["mass"] * C), beam["weighting"]
        mev = beam["energy"] * beam["mass"] * C**2 / 1.602176634e-19 / 1e6
        emittance = np.linalg.det(np.cov(x, ux, aweights=w, ddof=0)) ** 0.5
        spread = np.cov(mev, aweights=w, ddof=0) ** 0.5
        assert_allclose(figures, [emittance, np.average(mev, weights=w), spread], rtol=1e-11)
    edges = [np.linspace(values.min(), values.max(), 21) for values in (x, ux)]
    assert_grid(made["transverse"], edges, [x, ux], w)


def test_generated_beam(cook, models, replay, tmp_path):
    random, steps, count, mass = np.random.default_rng(6), {}, 5000, models["ELECTRON_MASS"]
    for step in (0, 10, 20):
        x = random.normal(1e-3, 1e-6, count)
        ux, uz = random.normal(1e6 * (x - 1e-3), 0.5), step * random.random(count)
        steps[step] = as_records({
            "energy": models["kinetic_energy"](ux, uz),
            "x": x,
            "px": ux * mass * C,
            "pz": uz * mass * C,
            "mass": np.full(count, mass),
            "weighting": random.uniform(1e6, 1e7, count),
        })
    replay_records(replay, tmp_path / "beam.riffle", steps)
    check_beam(cook(1), steps)


@pytest.mark.skipif(os.environ.get("RIFFLE_TEST_HDF5") == "0", reason="this build has no HDF5")
def test_warpx_beam(cook, models, replay, sample_data, tmp_path):
    pytest.importorskip("h5py")
    replay(4, sample_data / "warpx", "-o", tmp_path / "beam.riffle")
    made = cook(1)
    steps = models["openpmd"]((sample_data / "warpx").iterdir(), "electrons")
    check_beam(made, {step: as_records(steps[step]) for step in sorted(steps)})
    assert_allclose(beam_figures(made), list(VIEWER.values()), rtol=1e-12)


@pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="mpi4py is not installed")
@pytest.mark.parametrize("electrons", ["generated"], indirect=True)
def test_ranks_share_a_question(blocks, electrons, mpirun, tmp_path):
    mpirun(4, sys.executable, "-c", *blocks[2], cwd=tmp_path)
    made = np.load(tmp_path / "phase.npz")
    edges = [np.linspace(-24, 24, 49), np.linspace(-2, 2, 41)]
    alone = riffle.open(tmp_path / "run.riffle").hist(["z", "uy"], edges=edges, weight="w")
    for counts, records in zip(made["counts"], electrons.values(), strict=True):
        assert_binned(counts, alone.edges, [records["z"], records["uy"]], records["w"])
    last = electrons[100]
    assert_allclose(made["mode"], np.sum(last["w"] * np.exp(2j * np.pi * last["x"] / 128)))
    assert made["bytes_read"] < 1.3 * alone.stats["bytes_read"]
