import fcntl
import os
import shutil
import struct
import termios

import numpy as np
import pytest
from cli_model import Sample, make_particles, schema_of


@pytest.fixture(scope="session")
def write_sample(replay, tmp_path_factory):
    """write_sample(steps, *options): replays {step: records} from headerless files."""

    def write(steps, *options, ranks=1):
        folder = tmp_path_factory.mktemp("sample")
        (folder / "trace").mkdir()
        for number, records in steps.items():
            for rank, part in enumerate(np.array_split(records, ranks)):
                part.tofile(folder / "trace" / f"part.{number}.{rank}")
        path = folder / "run.riffle"
        replay(ranks, folder / "trace", "--schema", schema_of(records.dtype), "-o", path, *options)
        return Sample(path, steps)

    return write


@pytest.fixture(scope="session")
def sample(write_sample):
    steps = {0: make_particles(1, 3000), 100: make_particles(2, 2000), 250: make_particles(3, 2500)}
    return write_sample(steps, "--key", "energy", "--id", "id", ranks=3)


@pytest.fixture(scope="session")
def odd_sample(write_sample):
    """A key that no double holds, signed IDs, and bytes that are not all text."""
    notes = [b"plain", b"a\r\nb", b" pad ", "µm".encode(), b"=1+1", b"-1", b"\xff\0\1", b"a\0b"]
    records = np.zeros(len(notes), [("serial", "<u8"), ("label", "<i4"), ("note", "S6")])
    records["serial"] = [2**64 - len(notes) + i for i in range(len(notes))]
    records["label"] = np.arange(len(notes)) - 4
    records["note"] = notes
    return write_sample({7: records}, "--key", "serial", "--id", "label")


@pytest.fixture(scope="session")
def keys_only(write_sample):
    """No id; a step with nothing but NaN, and one with nothing."""
    keys = {0: [0.1, 2.5], 1: [np.nan], 2: []}
    steps = {step: np.array([(k,) for k in keys[step]], [("energy", "<f4")]) for step in keys}
    return write_sample(steps, "--key", "energy")


@pytest.fixture(scope="session")
def large(replay, tmp_path_factory):
    """More than any exporter holds in memory: 2 steps of 200,000 records of 64 bytes."""
    path = tmp_path_factory.mktemp("large") / "large.riffle"
    replay(2, "--synthetic", "vpic", "--records", 200_000, "--steps", 2, "-o", path)
    return path


@pytest.fixture
def copy(sample, tmp_path):
    """A copy of `sample` that the test may change."""
    return Sample(shutil.copytree(sample.path, tmp_path / "copy.riffle"), sample.steps)


@pytest.fixture
def damaged(copy):
    """`copy` with part of a log overwritten."""
    log = max((p for p in copy.path.rglob("*") if p.is_file()), key=lambda p: p.stat().st_size)
    data = bytearray(log.read_bytes())
    data[1000:1008] = bytes(byte ^ 0xFF for byte in data[1000:1008])
    log.chmod(0o644)
    log.write_bytes(data)
    copy.log = log
    return copy


@pytest.fixture(scope="session")
def h5py():
    if os.environ.get("RIFFLE_TEST_H5PART") == "0":
        pytest.skip("this build has no HDF5")
    return pytest.importorskip("h5py")


@pytest.fixture(scope="session")
def on_terminal(riffle):
    """on_terminal(stream, *args): what `riffle` writes to that stream when it is a terminal."""

    def run(stream, *args, columns=0):
        ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 0, columns, 0, 0))
        try:
            riffle(*args, env={"TERM": "xterm"}, **{stream: theirs})
            os.write(theirs, b"\0")
            text = b""
            while not text.endswith(b"\0"):
                text += os.read(ours, 4096)
            return text[:-1].decode()
        finally:
            os.close(ours)
            os.close(theirs)

    return run
