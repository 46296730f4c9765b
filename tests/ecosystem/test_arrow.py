"""The Arrow stream, Parquet, and the pyarrow dataset as pyarrow uses it."""

import io
import operator
import pickle
import random
import shutil
import sys

import numpy as np
import pytest
from dataframe_cases import arrow_table, random_filter

pa = pytest.importorskip("pyarrow")
pc, ds, pq = (pytest.importorskip(f"pyarrow.{name}") for name in ("compute", "dataset", "parquet"))
riffle = pytest.importorskip("riffle")


@pytest.fixture
def dataset(awkward):
    return riffle.open(awkward[0])


def bits(table):
    """The names, types and bytes of the columns, in an order that has no ties."""
    table = table.sort_by([("step", "ascending"), ("id", "ascending")])
    return [
        (name, column.type, column.to_pylist() if name == "tag" else column.to_numpy().tobytes())
        for name, column in zip(table.column_names, table.columns)
    ]


def test_a_scan_is_lazy_and_repeatable_and_outlives_its_dataset(awkward):
    path, columns = awkward
    with riffle.open(path) as dataset:
        rows = dataset.scan()
    assert rows.stats["data_blocks_read"] == 0
    rows.__arrow_c_stream__()  # never consumed
    copied = pickle.loads(pickle.dumps(rows))
    for reader in [pa.RecordBatchReader.from_stream(each) for each in (rows, rows, copied)]:
        table = reader.read_all()
        table.validate(full=True)
        assert bits(table) == bits(arrow_table(pa, columns))
        np.testing.assert_array_equal(table["energy"], columns["energy"])
    assert rows.stats["rows"] == len(columns["id"])


def test_a_scan_takes_the_arguments_of_a_query(dataset):
    asked = {
        "step": [0, "last"], "range": (0.5, None), "where": "r < 3", "limit": 300, "sample": 0.9,
        "define": {"r": "hypot(x, ux)"}, "fields": ["time", "id", "r", "id % 7"], "shard": (1, 2),
    }
    expected = pa.table(dict(dataset.query(**asked)))
    assert expected.num_rows > 100
    assert pa.table(dataset.scan(**asked)).to_pydict() == expected.to_pydict()
    assert dataset.scan(**asked).to_arrow_dataset().to_table().to_pydict() == expected.to_pydict()


def test_units_are_metadata_and_names_are_utf8(replay, tmp_path):
    np.ones(3, "f4,f8").tofile(tmp_path / "records.0.0")
    schema = "energy:f32:mc^2,caf\udce9:f64:\udcb5m"
    replay(1, tmp_path / "records.0.0", "-o", tmp_path / "d", "--schema", schema, "--key", "energy")
    rows = riffle.open(tmp_path / "d").scan()
    rows.to_parquet(tmp_path / "d.parquet")
    kept = rows.to_arrow_dataset().to_table(filter=pc.field(r"caf\xe9") > 0)
    for table in (pa.table(rows), pq.read_table(tmp_path / "d.parquet"), kept):
        assert table.num_rows == 3
        assert [(field.name, (field.metadata or {}).get(b"unit")) for field in table.schema] == [
            ("step", None), ("energy", b"mc^2"), (r"caf\xe9", rb"\xb5m"),
        ]


def test_parquet_has_every_bit(dataset, awkward, tmp_path):
    expected = arrow_table(pa, awkward[1])
    file = tmp_path / "all.parquet"
    assert dataset.scan().to_parquet(file, row_group_size=1000, compression="zstd") == len(expected)
    assert bits(pq.read_table(file)) == bits(expected)
    groups = pq.read_metadata(file)
    assert (groups.num_row_groups, groups.row_group(0).column(0).compression) == (4, "ZSTD")
    assert dataset.scan(step=10).to_parquet(memory := io.BytesIO()) == 0
    assert bits(pq.read_table(memory)) == bits(expected[:0])
    with pytest.raises(FileNotFoundError, match="absent/x.parquet"):
        dataset.scan().to_parquet(tmp_path / "absent" / "x.parquet")


def test_parquet_respects_what_is_at_the_path(dataset, tmp_path, monkeypatch):
    rows, file = dataset.scan(step=20), tmp_path / "private.parquet"
    file.touch(0o600)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert rows.to_parquet("~/private.parquet") == len(pq.read_table(file)) == 1
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(IsADirectoryError):
        rows.to_parquet(f"{tmp_path}/folder/")
    # As for a read-only file, which would not stop root.
    monkeypatch.setattr("os.access", lambda *_: False)
    with pytest.raises(PermissionError, match=file.name):
        dataset.scan().to_parquet(file)
    assert len(pq.read_table(file)) == 1 and list(tmp_path.iterdir()) == [file]


def test_a_filter_sees_the_time_of_a_replaced_step(replay, tmp_path):
    def write(time):
        (tmp_path / "in.lammpstrj").write_text(
            f"ITEM: TIME\n{time}\nITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\n"
            "ITEM: BOX BOUNDS pp pp pp\n0 1\n0 1\n0 1\nITEM: ATOMS id x\n7 0.5\n"
        )
        replay(1, "in.lammpstrj", "--key", "x", "-o", "d", "--if-exists", "overwrite", cwd=tmp_path)

    write(1)
    dataset = riffle.open(tmp_path / "d")
    table = dataset.to_arrow_dataset(fields=["time", "id"])
    write(2)
    dataset.refresh()
    assert table.to_table(filter=pc.field("time") > 1.5).to_pylist() == [{"time": 2, "id": 7}]


def test_damage_is_reported_and_spares_the_old_file(awkward, tmp_path):
    path = shutil.copytree(awkward[0], tmp_path / "damaged")
    log = max(path.rglob("log-*"), key=lambda file: file.stat().st_size)
    log.write_bytes(log.read_bytes()[:100])
    dataset, file = riffle.open(path), tmp_path / "old.parquet"
    file.write_text("old")
    with pytest.raises(OSError, match=log.name):
        pa.table(dataset.scan())
    with pytest.raises(riffle.DamagedError, match=log.name):
        dataset.scan().to_parquet(file)
    assert file.read_text() == "old" and sorted(tmp_path.iterdir()) == [path, file]
    with pytest.warns(riffle.DamageWarning):
        assert 0 < dataset.scan(skip_damaged=True).to_parquet(file) < len(awkward[1]["id"])


def test_a_step_streams_into_parquet_in_bounded_memory(large_path, run, tmp_path):
    script = """if True:
        import re, sys, pyarrow, riffle
        def peak():
            return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        dataset = riffle.open(sys.argv[1], memory="4MiB")
        dataset.scan(limit=20_000).to_parquet(sys.argv[2], row_group_size=10_000)
        before = peak()
        dataset.scan(step=0).to_parquet(sys.argv[2], row_group_size=10_000)
        print(peak() - before)
    """
    growth = int(run(sys.executable, "-c", script, large_path, tmp_path / "step.parquet").stdout)
    expected = riffle.open(large_path).query(step=0)
    assert sum(column.nbytes for column in expected.values()) > 10 * (4 << 20)
    assert growth < 12 << 20
    assert bits(pq.read_table(tmp_path / "step.parquet")) == bits(pa.table(dict(expected)))


class Pyarrow:
    both, either, negated = operator.and_, operator.or_, operator.invert
    NAMES = {
        "<": "less", "<=": "less_equal", "==": "equal", "!=": "not_equal",
        ">=": "greater_equal", ">": "greater",
    }

    def compare(random, name, relation, value):
        kind = None if isinstance(value, float) or value < 0 else pa.uint64()
        kind = random.choice([kind, kind, pa.float32() if isinstance(value, float) else None])
        sides = [pc.field(name), pc.scalar(pa.scalar(value, kind))]
        random.shuffle(sides)
        return getattr(pc, Pyarrow.NAMES[relation])(*sides)

    def among(name, values):
        return pc.field(name).isin(pa.array(values, pa.uint64() if name == "id" else None))

    def other(random, name, *_):
        field = pc.field(name)
        return random.choice([
            field.is_nan(), field.is_valid(), field > pc.field("x"), pc.abs(field) < 2,
            field == pc.scalar(None), pc.field("tag") == b"He\0", pc.scalar(False),
            field.cast(pa.float32(), safe=False) > 0.1,
        ])


def test_random_filters_keep_what_they_do_in_memory(dataset, awkward):
    columns, lazy = awkward[1], dataset.to_arrow_dataset()
    in_memory, chance, compared = ds.dataset(arrow_table(pa, columns)), random.Random(1), 0
    for _ in range(500):
        try:
            test = random_filter(chance, columns, Pyarrow)
            expected = in_memory.to_table(["step", "id", "x"], test)
        except (pa.ArrowException, OverflowError, TypeError):
            continue  # pyarrow refuses many mixtures of types.
        assert bits(lazy.to_table(["step", "id", "x"], test)) == bits(expected), test
        compared += 1
    assert compared > 200


def test_the_dataset_has_the_usual_methods_or_refuses(dataset, awkward):
    lazy, columns = dataset.to_arrow_dataset(), awkward[1]
    is_first = pc.field("step") == 0
    assert lazy.schema.equals(pa.table(dataset.scan()).schema, check_metadata=True)
    assert (lazy.count_rows(), lazy.count_rows(filter=is_first)) == (len(columns["id"]), 1500)
    assert lazy.to_table(columns=[]).shape == (len(columns["id"]), 0)
    assert lazy.head(7).shape == (7, len(columns))
    assert lazy.head(2, columns=["step"], filter=~is_first).to_pydict() == {"step": [20, 30]}
    doubled = lazy.to_table({"step": pc.field("step") * 2}, pc.field("step") == 20)
    assert doubled.to_pydict() == {"step": [40]}
    assert pickle.loads(pickle.dumps(lazy)).count_rows() == len(columns["id"])
    with pytest.raises(NotImplementedError):
        lazy.sort_by("x")
    with pytest.raises(OSError, match="directory"):
        ds.Scanner.from_dataset(lazy).to_table()
