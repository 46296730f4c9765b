"""Runs the programs of apps/examples on real ranks, and compares whole records."""

import json
import re

import numpy as np
import pytest


@pytest.fixture
def example(build_dir):
    def find(name):
        program = build_dir / "examples" / name
        if not program.exists():
            pytest.skip(f"{name} was not built: its dependency is not installed")
        return program

    return find


def table(text):
    return np.loadtxt(text.splitlines(), delimiter=",", skiprows=1, ndmin=2)


def by_step_and_id(rows):
    return rows[np.lexsort((rows[:, 1], rows[:, 0]))]


@pytest.mark.parametrize("writer", ["write_particles", "write_particles_fortran"])
def test_minimal_writers_and_reader(writer, example, mpirun, riffle, run, tmp_path):
    dataset = tmp_path / "run.riffle"
    mpirun(3, example(writer), dataset)

    model = [
        (step, i, step / 4, i * 7919 % 10007 + step, i / 2 + step)
        for step in (0, 100, 200)
        for i in range(30000)
    ]
    rows = table(riffle("query", dataset, "--fields", "step,id,time,energy,x").stdout)
    np.testing.assert_array_equal(by_step_and_id(rows), model)

    lines = run(example("read_particles"), dataset, "10200:").stdout.splitlines()
    hot = [f"{energy} {i}" for step, i, _, energy, _ in model if step == 200 and energy >= 10200]
    assert hot and sorted(lines) == sorted(hot)

    assert "run.riffle" in mpirun(2, example(writer), dataset, status=1).stderr


def dumped_atoms(path):
    """The rows of a LAMMPS text dump, each after its step."""
    frames = []
    for frame in path.read_text().split("ITEM: TIMESTEP\n")[1:]:
        head, atoms = frame.split("ITEM: ATOMS id type x y z vx vy vz c_ke\n")
        rows = np.loadtxt(atoms.splitlines())
        frames.append(np.insert(rows, 0, int(head.split()[0]), axis=1))
    return np.concatenate(frames)


def test_lammps_dataset_matches_its_text_dump(example, mpirun, riffle, tmp_path):
    dataset, dump = tmp_path / "impact.riffle", tmp_path / "impact.lammpstrj"
    result = mpirun(4, example("lammps_impact"), dataset, 8, 300, dump, cwd=tmp_path)
    assert re.search(r"4 outputs, .* [\d.]+% of the run", result.stdout)

    dumped = by_step_and_id(dumped_atoms(dump))
    np.testing.assert_array_equal(by_step_and_id(table(riffle("query", dataset).stdout)), dumped)

    # The case is worth its time only if the slab starts at rest and is then hit.
    slab = dumped[dumped[:, 2] == 1]
    assert slab[slab[:, 0] == 0, -1].max() == 0
    assert slab[slab[:, 0] == 300, -1].max() > 1
    info = json.loads(riffle("info", dataset, "--json").stdout)
    assert [step["time"] for step in info["steps"]] == pytest.approx([0, 0.1, 0.2, 0.3])
