"""What of scans and stored shards needs no other package. tests/ecosystem has the rest."""

import pickle
import sys

import pytest
from particles import assert_same_rows, join, select

import riffle


def test_stored_shards_hold_every_record_once(dataset, steps):
    shards = pickle.loads(pickle.dumps([riffle.StoredShard(i, 5) for i in range(5)]))
    parts = [dataset.query(shard=shard) for shard in shards]
    assert_same_rows(join(parts), select(steps), order=())
    alone = riffle.open(dataset.path).query().stats["bytes_read"]
    assert sum(part.stats["bytes_read"] for part in parts) < 1.3 * alone


def test_a_scan_is_checked_when_it_is_made(dataset):
    rows = dataset.scan(step="last", fields=["id", "x + 1"])
    assert [(name, field.dtype) for name, field in rows.fields.items()] == [
        ("id", "u8"), ("x + 1", "f8"),
    ]
    assert "arrow_array_stream" in repr(rows.__arrow_c_stream__())
    assert rows.stats["data_blocks_read"] == 0
    with pytest.raises(riffle.NotFoundError, match="no step 5"):
        dataset.scan(step=5)
    with pytest.raises(riffle.InvalidArgumentError, match="did you mean 'energy'"):
        dataset.scan(where="enrgy > 1")
    with pytest.raises(riffle.InvalidArgumentError, match="'x' twice"):
        dataset.scan(fields=["x", "x"])


@pytest.mark.parametrize("package, advice, use", [
    ("pyarrow", "pyarrow", lambda dataset: dataset.scan().to_parquet("never.parquet")),
    ("pyarrow", "pyarrow", lambda dataset: dataset.to_arrow_dataset()),
    ("polars", "polars", lambda dataset: dataset.to_polars()),
    ("dask", r"'dask\[dataframe\]'", lambda dataset: dataset.to_dask()),
])
def test_a_missing_package_is_named(dataset, monkeypatch, package, advice, use):
    for name in [package, *(name for name in sys.modules if name.startswith(f"{package}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ImportError, match=f"pip install {advice}$"):
        use(dataset)
