"""Arrays as NumPy saves them, and as `riffle` exports them."""

import numpy as np
import pytest

NUMBERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]


def random_array(dtype, count=50, seed=0):
    dtype = np.dtype(dtype)
    return np.frombuffer(np.random.default_rng(seed).bytes(count * dtype.itemsize), dtype).copy()


def native(values):
    return values.astype(values.dtype.newbyteorder("="))


def columns(array):
    return {name: native(array[name]) for name in array.dtype.names}


@pytest.mark.parametrize("order, align, version", [("<", False, 1), (">", True, 2), ("<", True, 3)])
def test_every_type(dataset, tmp_path, order, align, version):
    fields = [(code, order + code) for code in NUMBERS] + [("é's", "S3"), ("id", order + "u8")]
    array = random_array(np.dtype(fields, align=align))
    with open(tmp_path / "p.npy", "wb") as file:
        np.lib.format.write_array(file, array, (version, 0))
    dataset.write(3, tmp_path / "p.npy", "--key", "i8")
    dataset.assert_holds({0: columns(array)})
    assert dataset.info()["id"] == "id"


def test_vectors_and_nested_fields_are_flattened(dataset, tmp_path):
    array = random_array([("x", ">f4", 2), ("p", [("e", "i8"), ("s", "u2", (1, 2))]), ("ok", "?")])
    array["ok"] = array["p"]["e"] > 0
    np.save(tmp_path / "p.npy", array)
    dataset.write(2, tmp_path / "p.npy", "--key", "p_e")
    model = {"p_e": array["p"]["e"], "ok": array["ok"].astype("u1")}
    for i in range(2):
        model |= {f"x_{i}": native(array["x"][:, i]), f"p_s_0_{i}": array["p"]["s"][:, 0, i]}
    dataset.assert_holds({0: model})


@pytest.mark.parametrize("dtype, order", [("<f8", "C"), (">f8", "F")])
def test_plain_arrays(dataset, tmp_path, dtype, order):
    path = tmp_path / "p.npy"
    table = np.random.default_rng(0).random((40_000, 2))
    np.save(path, table.astype(dtype, order=order))
    dataset.write(3, path, "--key", "column_1")
    dataset.assert_holds({0: {"column_0": table[:, 0], "column_1": table[:, 1]}})
    dataset.write(2, path, "--schema", "x:f64:m,energy:f64", "--if-exists", "overwrite")
    dataset.assert_holds({0: {"x": table[:, 0], "energy": table[:, 1]}})
    np.save(path, table[:, 0].astype(dtype))
    dataset.write(2, path, "--if-exists", "overwrite")
    dataset.assert_holds({0: {"value": table[:, 0]}})


def test_a_schema_never_makes_records_of_the_header(dataset, tmp_path):
    array = random_array([("energy", "f8"), ("id", "u8")], 10)
    path = tmp_path / "p.npy"
    np.save(path, array)
    for schema in ("energy:f32", "id:u64,energy:f64", "x:f64,id:u64"):
        message = dataset.refuse(1, path, "--schema", schema, status=2)
        assert "energy:f64, id:u64, which --schema contradicts" in message
    dataset.write(2, path, "--schema", "energy:f64,id:u64")
    dataset.assert_holds({0: columns(array)})


def test_names_give_steps_and_ranks(dataset, tmp_path):
    arrays = {step: random_array([("energy", "f4")], seed=step) for step in (9, 10)}
    for folder in ("steps", "ranks"):
        (tmp_path / folder).mkdir()
    for step, array in arrays.items():
        np.save(tmp_path / "steps" / f"run2_{step:04}.npy", array)
        for rank, part in enumerate(np.split(array, [0, 20])):
            np.save(tmp_path / "ranks" / f"e.{step}.{rank}.npy", part)
    for folder, notes in (("steps", 1), ("ranks", 0)):
        result = dataset.write(3, tmp_path / folder, "--if-exists", "overwrite")
        assert result.stderr.count("note:") == notes
        dataset.assert_holds({step: columns(array) for step, array in arrays.items()})


def test_an_export_reads_back(dataset, tmp_path):
    dataset.write(2, "--synthetic", "vpic", "--records", 100, "--steps", 3)
    rows = dataset.rows()
    fields = list(rows.dtype.names[1:])
    export = dataset.path.with_suffix(".npy").rename(tmp_path / "rows7.npy")
    dataset.write(3, export, "--if-exists", "overwrite")
    dataset.assert_holds({step: columns(rows[rows["step"] == step][fields]) for step in range(3)})

    empty = tmp_path / "empty.npy"
    dataset.riffle("query", dataset.path, "--range", "1e30:", "-o", empty)
    dataset.write(2, empty, "--if-exists", "overwrite")
    assert len(dataset.rows()) == 0 and dataset.rows().dtype == rows.dtype
