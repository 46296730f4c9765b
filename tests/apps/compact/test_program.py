"""riffle-compact as its users run it. compaction_test.cc compares its copies with the model."""

import contextlib
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

RECORDS = 300_000
STEPS = [0, 1, 2]


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def source(replay, tmp_path_factory):
    path = tmp_path_factory.mktemp("compact") / "source.riffle"
    trace = ["--synthetic", "vpic", "--records", RECORDS, "--steps", len(STEPS), "--id", "id"]
    replay(5, *trace, "-o", path, timeout=60)
    before = contents_of(path)
    yield path
    assert contents_of(path) == before, "the source has changed"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.riffle"


@pytest.fixture
def compact(mpirun, bin_dir):
    def launch(ranks, *args, **options):
        return mpirun(ranks, bin_dir / "riffle-compact", *args, timeout=60, **options)

    return launch


@pytest.fixture
def steps_of(riffle):
    return lambda path: json.loads(riffle("info", path, "--json").stdout)["steps"]


def message_of(result):
    (line,) = [line for line in result.stderr.splitlines() if line.startswith("riffle-compact: ")]
    return line


@pytest.mark.parametrize("ranks", [1, 7])
def test_the_copy_has_the_same_records_and_is_read_narrowly(
    compact, riffle, steps_of, source, out, tmp_path, ranks
):
    ignored = {"RIFFLE_PLACEMENT": "pointer", "RIFFLE_STALL": 0, "RIFFLE_LAYOUT": "columns"}
    result = compact(ranks, source, "--step", "last", "-o", out, env=ignored)
    line = rf"step 2: 300,000 records, {ranks} logs?, (\S+) MiB read, \S+ MiB written, .*s\n"
    read = float(re.fullmatch(line, result.stdout)[1]) * 2**20
    assert read <= 1.5 * steps_of(source)[-1]["stored_bytes"]
    (step,) = steps_of(out)
    assert (step["placement"], step["layout"], step["ranks"]) == ("sorted", "rows", ranks)
    riffle("verify", out)

    def rows_of(path):
        riffle("query", path, "--step", 2, "-o", tmp_path / "rows.npy")
        return np.load(tmp_path / "rows.npy")

    rows, expected = rows_of(out), rows_of(source)
    assert np.array_equal(rows["energy"], expected["energy"])
    assert rows[np.argsort(rows["id"])].tobytes() == expected[np.argsort(expected["id"])].tobytes()

    # These lie on both sides of a cut.
    low, high = (float(rows["energy"][RECORDS // 7 + offset]) for offset in (-15, 15))
    fetch = riffle("query", out, "--range", f"{low}:{high}", "--explain")
    cost = json.loads(fetch.stderr.splitlines()[-1])
    assert cost["logs_opened"] <= 2 and cost["reads"] <= 12, cost


def test_mistakes_are_refused_before_anything_is_touched(compact, source, out, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(source)
    for status, words, args in [
        (2, "into itself", [source, "-o", link, "--if-exists", "overwrite"]),
        (2, "at least", [source, "-o", out, "--memory", "1MiB"]),
        (2, "energy", [source, "-o", out, "--index", "enrgy"]),
        (1, "9", [source, "-o", out, "--step", 9]),
    ]:
        assert words in message_of(compact(2, *args, status=status))
        assert not out.exists()


def test_a_temporary_directory_that_is_missing_is_named(mpirun, bin_dir, source, out, tmp_path):
    # Only the ranks get it, since MPI's launcher would make the directory or fail.
    missing = tmp_path / "file" / "missing"
    missing.parent.touch()
    program = ["env", f"TMPDIR={missing}", bin_dir / "riffle-compact"]
    result = mpirun(2, *program, source, "-o", out, "--memory", "16MiB", status=1, timeout=60)
    assert f"temporary file in {missing}" in message_of(result)
    assert os.listdir(out) == ["catalog"]


def test_a_failure_says_which_steps_are_complete(compact, steps_of, source, out, tmp_path):
    damaged = shutil.copytree(source, tmp_path / "damaged.riffle")
    next(damaged.glob("step-2.*/log-4")).unlink()
    message = message_of(compact(3, damaged, "-o", out, status=1))
    assert re.search("log-4 is missing.*steps 0 to 1 are complete", message), message
    assert [step["step"] for step in steps_of(out)] == [0, 1]


def test_kills_leave_whole_steps_and_append_goes_on(
    mpiexec, bin_dir, compact, riffle, steps_of, source, out, tmp_path
):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    pids = tmp_path / "pids"
    # Each rank says who it is, so that one of them can be killed.
    rank = ["sh", "-c", f'echo $$ >>"{pids}"; TMPDIR="{temporary}" exec "$@"', "sh"]
    options = [source, "-o", out, "--memory", "16MiB", "--if-exists", "append", "-q"]
    command = [*mpiexec, 2, *rank, bin_dir / "riffle-compact", *options]
    moments = random.Random(1)
    cut_short = 0
    for _ in range(4):
        pids.write_text("")
        earlier = set(out.glob("step-*"))
        with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as job:
            try:
                deadline = time.monotonic() + 60
                while job.poll() is None and not set(out.glob("step-*")) - earlier:
                    assert time.monotonic() < deadline
                    time.sleep(0.002)
                time.sleep(moments.uniform(0, 0.15))
                victim = int(moments.choice(pids.read_text().split()))
                with contextlib.suppress(ProcessLookupError):
                    os.kill(victim, signal.SIGKILL)
                cut_short += job.wait(timeout=60) != 0
            finally:
                job.terminate()
        riffle("verify", out)
        assert all(step["records"] == RECORDS for step in steps_of(out))
        assert not list(temporary.glob("riffle*")) and not list(out.rglob("spill*"))
    assert cut_short > 0

    missing = set(STEPS) - {step["step"] for step in steps_of(out)}
    assert compact(3, *options, "--step", f"{min(missing, default=2)}:").stdout == ""
    assert [step["step"] for step in steps_of(out)] == STEPS
    assert len(os.listdir(out)) == len(STEPS) + 1, "debris is left"
    assert "already exists" in message_of(compact(1, source, "-o", out, status=1))
