"""Usage, restarts, and failures: one message, the right status, and no rank left waiting."""

import os
import pty
import re

import models
import numpy as np
import pytest

SCHEMA = ("--schema", "energy:f32,id:u64,pad:bytes52")
SYNTHETIC = ("--synthetic", "vpic", "--records", 100)


def frame(step, count):
    rows = "".join(f"{i + 1} {(i * 37 + step) % 1001 / 8}\n" for i in range(count))
    box = "ITEM: BOX BOUNDS pp pp pp\n" + "0 1\n" * 3
    return (
        f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{count}\n{box}ITEM: ATOMS id c_ke\n{rows}"
    )


@pytest.fixture
def trace(tmp_path):
    """Headerless records from 2 ranks, and their model."""
    folder = tmp_path / "trace"
    folder.mkdir()
    random = np.random.default_rng(0)
    model = {}
    for step in (5, 10, 100):
        records = np.frombuffer(
            random.bytes(64 * 300), [("energy", "<f4"), ("id", "<u8"), ("pad", "S52")]
        )
        for rank, part in enumerate(np.split(records, [70])):
            part.tofile(folder / f"electron.{step}.{rank}")
        model[step] = {name: records[name] for name in records.dtype.names}
    return folder, model


def test_help_has_every_writer_option_and_examples(replay, source_dir):
    text = replay(2, "--help").stdout
    header = (source_dir / "include" / "riffle" / "write.h").read_text()
    options = re.findall(r"^ \*   (\w+)  +\S", header, re.MULTILINE)
    assert len(options) >= 14
    for option in options:
        assert re.search(rf"^  --{option.replace('_', '-')} ", text, re.MULTILINE)
    assert text.count("Examples:") == 1
    assert re.fullmatch(r"riffle-replay \d+\.\d+\.\d+\n", replay(2, "--version").stdout)


@pytest.mark.parametrize(
    "args, cause",
    [
        ((), "give an INPUT"),
        ((*SYNTHETIC, "--placment", "inline"), "did you mean '--placement'?"),
        ((*SYNTHETIC, "--placement", "inlin"), "inline"),
        ((*SYNTHETIC, "--key", "enrgy"), "did you mean 'energy'?"),
        ((*SYNTHETIC, "--id", "x"), "integer"),
        ((*SYNTHETIC, "--memory", "1KiB"), "memory"),
        ((*SYNTHETIC, "--step", "3:1"), "ends before it starts"),
        (("--synthetic", "vpik"), "did you mean 'vpic'?"),
        (("--synthetic", "vpic", "--records", "many"), "--records"),
        (("trace", "--schema", "energy:float"), "unknown type 'float'"),
        (("trace", "--steps", 2), "--step picks"),
    ],
)
def test_wrong_usage(dataset, args, cause):
    assert cause in dataset.refuse(2, *args, status=2)
    assert not dataset.path.exists()


def test_wrong_paths(dataset, trace, tmp_path):
    folder, _ = trace
    assert "absent: No such file" in dataset.refuse(3, tmp_path / "absent")
    assert "--schema" in dataset.refuse(3, folder)
    assert "nearest: 10 and 100" in dataset.refuse(3, folder, *SCHEMA, "--step", 50)
    assert "--run picks" in dataset.refuse(3, folder, *SCHEMA, "--run", 1, status=2)
    assert not dataset.path.exists()

    dataset.path = folder / "electron.5.0" / "out.riffle"
    assert "electron.5.0" in dataset.refuse(3, *SYNTHETIC)


def test_a_bad_file_costs_only_its_step(dataset, trace):
    folder, model = trace
    os.truncate(folder / "electron.5.1", 100)
    (folder / "electron.100.0").unlink()
    assert "electron.100.0 is missing" in dataset.refuse(3, folder, *SCHEMA, "--step", 100)
    assert not dataset.path.exists()
    message = dataset.refuse(3, folder, *SCHEMA)
    assert "electron.5.1 has 100 bytes" in message and "1 more" in message
    dataset.assert_holds({10: model[10]})


def test_a_series_that_goes_on_in_another_backend(dataset, tmp_path, h5py):
    with h5py.File(tmp_path / "data_10.h5", "w") as file:
        file.attrs.update(openPMD="1.1.0", basePath="/data/%T/", particlesPath="particles/")
        file["data/10/particles/e/position/x"] = [1.0, 2.0]
        file["data/10/particles/e/position/x"].attrs["unitSI"] = 1.0
    for step in (10, 20, 30):
        (tmp_path / f"data_{step}.bp").mkdir()
        for name in ("md.idx", "md.0"):
            (tmp_path / f"data_{step}.bp" / name).write_text("ADIOS-BP v2.9.2")
    message = dataset.refuse(2, tmp_path)
    assert "2 step(s)" in message and "data_20.bp is ADIOS2" in message and "data_30.bp" in message
    assert "data_30.bp" in dataset.refuse(2, tmp_path, "--step", "last")
    assert "passed over" in dataset.write(2, tmp_path, "--step", 10).stderr
    dataset.assert_holds({10: {"x": np.array([1.0, 2.0])}})


def test_a_replay_can_go_on_with_other_ranks(dataset, trace):
    folder, model = trace
    assert dataset.write(3, folder, *SCHEMA, "--step", ":10", "--quiet").stdout == ""
    assert dataset.steps() == [5, 10]
    assert "exists" in dataset.refuse(2, folder, *SCHEMA)
    dataset.write(2, folder, *SCHEMA, "--step", "last", "--if-exists", "append")
    dataset.assert_holds(model)


def test_a_cut_off_dump_keeps_its_complete_frames(dataset, tmp_path):
    dump = tmp_path / "dump"
    dump.write_text(frame(0, 50) + frame(10, 50))
    model = models.lammps(dump)
    assert "--key from: id, c_ke" in dataset.refuse(3, dump, status=2)

    dump.write_text(dump.read_text() + frame(20, 50)[:-100])
    message = dataset.refuse(3, dump, "--key", "c_ke", "--id", "none")
    assert "cut off" in message and "inside step 20" in message and "steps 0 to 10" in message
    dataset.assert_holds(model)
    assert dataset.info()["id"] is None


def test_a_bad_row_on_one_rank_releases_peers_that_wait_for_it(dataset, tmp_path):
    # Rank 0 fails at once, while rank 1 overflows its memory and waits for it without a bound.
    dump = tmp_path / "dump"
    dump.write_text(frame(0, 5) + frame(10, 600_000).replace("\n2 ", "\n2 oops", 1))
    options = ("--key", "c_ke", "--placement", "inline", "--memory", "4MiB", "--stall", "inf")
    message = dataset.refuse(2, dump, *options)
    assert "line 25: 'oops" in message and "step 0 is complete" in message
    assert dataset.steps() == [0]


def test_progress_is_a_bar_only_on_a_terminal(dataset):
    plain = dataset.write(2, *SYNTHETIC)
    assert "%" not in plain.stderr and "step 0: 100 records" in plain.stdout

    screen, terminal = pty.openpty()
    dataset.write(2, *SYNTHETIC, "--if-exists", "overwrite", stderr=terminal, env={"TERM": "xterm"})
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert re.search(rb"step 0 \[[#.]+\] \d+%", shown)


def test_asynchronous_steps_in_bundles_by_way_of_a_stage(replay, riffle, tmp_path):
    trace = "--synthetic", "vpic", "--records", 500, "--steps", 7, "--id", "id"
    plain, bundled, unstaged = (tmp_path / name for name in ("plain", "bundled", "unstaged"))
    replay(2, *trace, "-o", plain)
    replay(2, *trace, "-o", bundled, "--async", "--steps-per-commit", 3, "--stage", tmp_path)
    result = replay(2, *trace, "-o", unstaged, "--async", env={"RIFFLE_STAGE": tmp_path / "no"})
    assert "stage       missing, so 7 steps went straight" in result.stdout
    assert len(list(bundled.glob("steps-*"))) == 3
    for path in (bundled, unstaged):
        riffle("verify", path)
        assert riffle("query", path).stdout == riffle("query", plain).stdout
    assert "committed 0 steps" in riffle("drain", tmp_path).stdout
    assert "no directory" in riffle("drain", tmp_path / "no", status=1).stderr
