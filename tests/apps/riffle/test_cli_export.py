import os
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from cli_model import assert_same_records, parse_rows, strict_json


@pytest.fixture(params=["csv", "npy", "h5part", "h5"])
def target(request, tmp_path):
    """A file that already exists, alone in its folder."""
    if request.param.startswith("h5"):
        request.getfixturevalue("h5py")
    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / f"rows.{request.param}"
    path.write_text("precious")
    return path


def assert_untouched(target):
    assert list(target.parent.iterdir()) == [target]
    assert target.read_text() == "precious"


def assert_h5part_holds(h5py, path, rows):
    steps = np.unique(rows["step"])
    with h5py.File(path) as file:
        assert sorted(file) == sorted(f"Step#{index}" for index in range(len(steps)))
        for index, step in enumerate(steps):
            group, expected = file[f"Step#{index}"], rows[rows["step"] == step]
            assert group.attrs["step"].tolist() == [step]
            columns = {name: expected[name] for name in rows.dtype.names if name != "step"}
            columns["id_signed"] = expected["id"].astype("<i8")
            assert set(group) == set(columns)
            for name, dataset in group.items():
                assert dataset.dtype == columns[name].dtype
                assert dataset[:].tobytes() == columns[name].tobytes()


def test_csv_file_is_what_is_printed(riffle, sample, tmp_path):
    assert riffle("query", sample.path, "-o", tmp_path / "rows.CSV").stdout == ""
    assert (tmp_path / "rows.CSV").read_text() == riffle("query", sample.path).stdout


@pytest.mark.parametrize(
    "command",
    [["query"], ["query", "--range", "1e30:2e30"], ["top", "-n", 5], ["track", "--ids", "2,4,6"]],
)
def test_npy_and_h5part_hold_the_printed_rows(riffle, h5py, sample, tmp_path, command):
    command = [command[0], sample.path, *command[1:]]
    printed = parse_rows(riffle(*command).stdout, sample.rows().dtype)
    riffle(*command, "-o", tmp_path / "rows.h5part")
    assert_h5part_holds(h5py, tmp_path / "rows.h5part", printed)
    riffle(*command, "-o", tmp_path / "rows.npy")
    assert np.load(tmp_path / "rows.npy").tobytes() == printed.tobytes()


def test_npy_keeps_every_bit(riffle, sample, odd_sample, tmp_path):
    for each in sample, odd_sample:
        riffle("query", each.path, "-o", tmp_path / "rows.npy")
        assert_same_records(np.load(tmp_path / "rows.npy"), each.rows())


def test_awkward_names_survive(riffle, write_sample, tmp_path):
    records = np.ones(2, [("γ", "<f4"), ("it's\\", "<i1"), ("c_s[1]", "<u2"), ("=a/b", "<f8")])
    odd = write_sample({0: records}, "--key", "γ")
    riffle("query", odd.path, "-o", tmp_path / "rows.npy")
    assert_same_records(np.load(tmp_path / "rows.npy"), odd.rows())
    assert riffle("query", odd.path).stdout.splitlines()[0] == "step,γ,it's\\,c_s[1],'=a/b"
    assert "HDF5" in riffle("query", odd.path, "-o", tmp_path / "rows.h5part", status=2).stderr
    assert os.listdir(tmp_path) == ["rows.npy"]


def test_h5part_has_times_whatever_the_fields(riffle, h5py, large, tmp_path):
    riffle("top", large, "-n", 3, "--fields", "energy", "-o", tmp_path / "top.h5part")
    steps = strict_json(riffle("info", large, "--json").stdout)["steps"]
    with h5py.File(tmp_path / "top.h5part") as file:
        assert [list(group) for group in file.values()] == [["energy"], ["energy"]]
        times = [group.attrs["TimeValue"][0] for group in file.values()]
    assert times == [step["time"] for step in steps]


def test_h5part_groups_a_batch_by_step(riffle, h5py, sample, tmp_path):
    path = tmp_path / "batch.h5part"
    riffle("query", sample.path, "--batch", "-", "-o", path, input="2,1,\n0,2,\n2,3,\n")
    with h5py.File(path) as file:
        found = [(group.attrs["step"][0], group["min"][:].tolist()) for group in file.values()]
    assert found == [(0, [2]), (250, [1, 3])]


def test_large_exports_agree(riffle, h5py, large, tmp_path):
    for name in "rows.npy", "rows.h5part":
        riffle("query", large, "-o", tmp_path / name)
    rows = np.load(tmp_path / "rows.npy")
    assert len(rows) == 400_000
    assert_h5part_holds(h5py, tmp_path / "rows.h5part", rows)

    text = riffle("query", large, "--fields", "id,energy", "--threads", 4).stdout
    printed = np.loadtxt(text.splitlines()[1:], [("id", "<u8"), ("energy", "<f4")], delimiter=",")
    assert (printed["id"] == rows["id"]).all() and (printed["energy"] == rows["energy"]).all()


def test_an_export_replaces_a_file_through_its_link(riffle, sample, target):
    target.chmod(0o640)
    link = target.with_stem("link")
    link.symlink_to(target)
    riffle("query", sample.path, "-o", link)
    assert link.is_symlink() and len(list(target.parent.iterdir())) == 2
    assert target.stat().st_size > 100_000 and target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("room", [0, 3000, 100_000])
def test_a_full_disk_leaves_the_old_file(riffle, sample, target, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = riffle("query", sample.path, "-o", target, status=1, preexec_fn=limit)
    assert result.stderr.endswith(f"riffle: cannot write {target}: File too large\n")
    assert result.stderr.count("\n") == 1 or target.suffix == ".h5"  # which has notes
    assert_untouched(target)


def test_damage_leaves_the_old_file(riffle, damaged, target):
    riffle("query", damaged.path, "-o", target, status=1)
    assert_untouched(target)


def test_an_interrupt_leaves_the_old_file(bin_dir, large, tmp_path):
    (tmp_path / "slow.csv").write_text("0,,\n" * 100_000)
    (tmp_path / "out").mkdir()
    target = tmp_path / "out" / "times.csv"
    target.write_text("precious")
    command = [bin_dir / "riffle", "query", large, "--batch", tmp_path / "slow.csv", "-o", target]
    with subprocess.Popen(command) as process:
        deadline = time.monotonic() + 60
        while len(os.listdir(target.parent)) == 1 and time.monotonic() < deadline:
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert_untouched(target)
