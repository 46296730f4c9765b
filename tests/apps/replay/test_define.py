"""Fields that --define computes on the way in."""

import numpy as np
import pytest

KINETIC = "mass * (vx**2 + vy**2 + vz**2) / 2"


@pytest.fixture
def dump(tmp_path):
    """A LAMMPS dump of two steps, and its columns for each."""
    rng = np.random.default_rng(1)
    steps, text = {}, ""
    for step in (0, 50):
        columns = {"id": np.arange(1, 701), "mass": rng.choice([12.0, 63.546], 700)}
        columns |= {name: rng.normal(size=700) for name in ("vx", "vy", "vz")}
        text += f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n700\n"
        text += "ITEM: BOX BOUNDS pp pp pp\n" + "0 1\n" * 3 + f"ITEM: ATOMS {' '.join(columns)}\n"
        text += "".join(" ".join(map(str, row)) + "\n" for row in zip(*columns.values()))
        steps[step] = columns
    (tmp_path / "dump.lammpstrj").write_text(text)
    return tmp_path / "dump.lammpstrj", steps


def kinetic(c):
    return c["mass"] * (c["vx"] ** 2 + c["vy"] ** 2 + c["vz"] ** 2) / 2


@pytest.mark.parametrize("placement", ["pointer", "inline"])
def test_a_defined_field_is_stored_and_can_be_the_key(dataset, dump, placement):
    path, steps = dump
    dataset.write(2, "--define", f"energy:f32={KINETIC}", "--define", "twice = 2*energy", path,
                  "--define=tag=id*2**40+step", "--define", "odd:u8=id%2", "--placement", placement)
    assert dataset.info()["key"] == "energy"
    dataset.assert_holds({
        step: c | {"energy": kinetic(c).astype("f4"), "twice": 2 * kinetic(c),
                   "tag": c["id"] * 2**40 + step, "odd": (c["id"] % 2).astype("u1")}
        for step, c in steps.items()
    })


def test_an_append_keeps_the_type(dataset, dump):
    path, steps = dump
    dataset.write(2, path, "--define", f"ke:f32:eV={KINETIC}", "--key=ke", "--step=0")
    assert "there are 6 fields" in dataset.refuse(2, path, "--key=vx", "--if-exists=append")
    dataset.write(2, path, "--define", f"ke={KINETIC}", "--step=50", "--if-exists=append")
    dataset.assert_holds({step: c | {"ke": kinetic(c).astype("f4")} for step, c in steps.items()})


@pytest.mark.parametrize("definition, words", [
    ("e=mas*2", "there is no field 'mas'; did you mean 'mass'?"),
    ("vx=2*vy", "there is a field of that name"),
    ("e:bytes4=vx", "a defined field is a number"),
    ("vx*2", "is not NAME=EXPR"),
])
def test_a_wrong_definition_writes_nothing(dataset, dump, definition, words):
    assert words in dataset.write(2, dump[0], "--key=vx", "--define", definition, status=2).stderr
    assert not dataset.path.exists()


def test_a_value_beyond_f32_gets_one_note(dataset, dump):
    done = dataset.write(2, dump[0], "--key=vx", "--define=fine:f32=vx/3", "--define=p:f32=vx/1e50")
    (note,) = [line for line in done.stderr.splitlines() if "for f32" in line]
    assert "'p' are too small or too large" in note


def test_a_value_that_does_not_fit_fails_its_step(dataset, dump):
    message = dataset.refuse(2, dump[0], "--key=vx", "--define", "n:u8=step*6")
    assert "'n' has the value 300, which u8 cannot hold" in message
    assert dataset.steps() == [0]
