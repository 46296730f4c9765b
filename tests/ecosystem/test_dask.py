"""Dask's partitions hold every record once, and together read what one reader does."""

import json

import numpy as np
import pytest
from dataframe_cases import STEPS
from record_files import keys_alone, replay_records

distributed = pytest.importorskip("distributed")
da, dd = pytest.importorskip("dask.array"), pytest.importorskip("dask.dataframe")
package = pytest.importorskip("riffle")


@pytest.fixture(scope="module")
def client():
    # Even without a dashboard the scheduler serves HTTP, by default on a fixed port.
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1",
        dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster, distributed.Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.mark.parametrize("shards", [None, 4])
def test_partitions_hold_every_record_once(awkward, shards):
    path, columns = awkward
    frame = package.open(path).to_dask(shards=shards)
    assert frame.npartitions == len(STEPS) * (shards or 1)
    assert len(frame) == len(columns["id"])
    rows = frame.compute().sort_values(["step", "id"])
    assert rows.dtypes.equals(frame.dtypes) and list(rows) == list(columns)
    order = np.lexsort((columns["id"], columns["step"]))
    assert rows.pop("tag").tolist() == columns["tag"][order].view("V3").tolist()
    for name in rows:
        assert rows[name].to_numpy().tobytes() == columns[name][order].tobytes(), name


def test_a_selection_and_dasks_own_filter_apply(awkward):
    path, columns = awkward
    fields = ["id", "x", "step * 2**56"]  # an i64 in all steps but the last
    frame = package.open(path).to_dask(range=(1, None), fields=fields, shards=2)
    kept = (columns["energy"] >= 1) & (columns["x"] > 0)
    assert sorted(frame[frame.x > 0].id.compute()) == sorted(columns["id"][kept])
    assert frame.partitions[0].compute().dtypes.equals(frame.dtypes)
    with pytest.raises(package.InvalidArgumentError, match="no limit or shard"):
        package.open(path).to_dask(limit=5)
    with pytest.raises(package.InvalidArgumentError, match="shards must be"):
        package.open(path).to_dask(shards=0)


def test_large_steps_are_divided_by_default(awkward, monkeypatch):
    monkeypatch.setattr("riffle._dask._PARTITION_BYTES", 4000)
    dataset = package.open(awkward[0])
    assert dataset.to_dask(step=0, fields="x").npartitions == 3
    assert dataset.to_dask(step=0, fields="x", range=(3, None)).npartitions == 1


def test_a_step_replaced_by_as_many_records_is_noticed(replay, tmp_path):
    path = replay_records(replay, tmp_path / "d", {0: keys_alone([1, 2], "f4")}, ranks=1)
    frame = package.open(path).to_dask()
    replay_records(replay, tmp_path / "e", {0: keys_alone([1, 3], "f4")}, ranks=1)
    path.rename(tmp_path / "old")
    (tmp_path / "e").rename(path)
    with pytest.raises(package.StaleError):
        frame.compute()
    assert sorted(package.open(path).to_dask().key.compute()) == [1, 3]


@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_workers_bin_as_riffle_does_and_read_no_more(client, replay, riffle, tmp_path, layout):
    path = tmp_path / "run.riffle"
    replay(3, "--synthetic", "vpic", "--records", "400K", "--steps", 2, "--layout", layout,
           "-o", path)
    whole = json.loads(riffle("hist", path, "--field", "ux", "--bins", 50, "--json").stdout)
    one_reader = package.open(path).hist("ux", edges=whole["edges"]).stats["bytes_read"]

    def histogram():
        values = package.open(path).to_dask(shards=4)["ux"].to_dask_array()
        return client.compute(da.histogram(values, np.array(whole["edges"]))[0]).result(60)

    def bytes_read():
        # This module cannot be imported in a worker.
        return sum(client.run(eval, "int(open('/proc/self/io').read().split()[1])").values())

    # Imports do not count, and a worker makes some only when it first gets a kind of task.
    totals = []
    for _ in range(5):
        before = bytes_read()
        counts = histogram()
        totals.append(bytes_read() - before)
    read = min(totals)
    assert counts.tolist() == np.sum([step["counts"] for step in whole["steps"]], axis=0).tolist()
    assert 0.9 * one_reader < read < 1.3 * one_reader
