"""The package beside the rest of a Python program: lifetimes, threads, signals and processes."""

import ctypes
import functools
import operator
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from particles import assert_same_rows, join, select
from record_files import keys_alone, replay_records

import riffle


def test_results_and_batches_outlive_the_dataset(path, steps):
    with riffle.open(path) as dataset:
        rows = dataset.query()
        batches = dataset.batches(10_000)
    del dataset
    assert_same_rows(join(batches), select(steps))
    assert_same_rows(rows, select(steps))
    assert all(column.flags.writeable and column.flags.aligned for column in rows.values())


def test_closing_releases_the_files(path):
    before = len(os.listdir("/dev/fd"))
    with riffle.open(path) as dataset:
        rows = dataset.query()
        assert len(os.listdir("/dev/fd")) > before
    assert len(os.listdir("/dev/fd")) == before
    assert rows.stats["rows"] == len(rows["id"])


def test_refresh_shows_new_steps(replay, tmp_path):
    path = replay_records(replay, tmp_path / "d", {1: keys_alone([1, 2], "f8")}, ranks=1)
    dataset = riffle.open(path)
    replay_records(replay, path, {2: keys_alone([3], "f8")}, "--if-exists", "append")
    assert (dataset.id, dataset.steps.tolist()) == (None, [1])
    assert dataset.step_info(1)["owner_records"].tolist() == [2]
    dataset.refresh()
    assert dataset.query()["key"].tolist() == [1, 2, 3]


def test_pickles_and_a_change_of_directory(path, steps, monkeypatch):
    monkeypatch.chdir(path.parent)
    dataset = riffle.open(path.name)
    monkeypatch.chdir("/")
    rows = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(dataset)).query()))
    assert_same_rows(rows, select(steps))
    assert rows.stats["rows"] == dataset.count()


def test_an_absolute_path_needs_no_working_directory(path, steps, tmp_path, monkeypatch):
    gone = tmp_path / "gone"
    gone.mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert_same_rows(riffle.Dataset(path, threads=1).query(), select(steps))


def test_threads_share_a_dataset(dataset, steps):
    with ThreadPoolExecutor(4) as pool:
        shards = pool.map(lambda index: dataset.query(shard=(index, 8)), range(8))
    assert_same_rows(join(shards), select(steps), order=[])


def test_other_threads_run_during_a_query(dataset):
    # With no forced switches, the other thread runs only if the query gives up the GIL.
    started, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: started.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        started.set()
        any(dataset.count(where="x > 0") and ran.is_set() for _ in range(1000))
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_signals_are_handled_while_rows_are_read(dataset):
    # A handler's exception comes out of the native call only if that call looked for signals.
    # Otherwise it returns, and its result is in `done` before Python runs the handler.
    def interrupt(*_):
        raise KeyboardInterrupt

    cursor = riffle._native.Query(dataset._opened()).rows()
    before = signal.signal(signal.SIGUSR1, interrupt)
    send = functools.partial(ctypes.CDLL(None).kill, os.getpid(), int(signal.SIGUSR1))
    read = functools.partial(cursor.read, 2**60)
    done = []
    try:
        with pytest.raises(KeyboardInterrupt):
            done.extend(map(operator.methodcaller("__call__"), [send, read]))
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert done == [0]


def test_a_dataset_works_after_a_fork(run, path, dataset):
    script = """if True:
        import os, riffle, sys
        dataset = riffle.open(sys.argv[1], threads=2)
        dataset.query()
        if os.fork() == 0:
            print(len(dataset.query()["id"]))
            dataset.close()
        else:
            sys.exit(os.wait()[1] != 0)
    """
    assert int(run(sys.executable, "-c", script, path).stdout) == dataset.count()


@pytest.mark.parametrize("arguments", ["bins=2**20", "['x', 'n_u1'], bins=2**10"])
def test_a_histogram_is_held_once(run, path, arguments):
    script = """if True:
        import numpy, re, riffle, sys
        def peak():
            return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        dataset = riffle.open(sys.argv[1], memory="4MiB")
        dataset.hist()
        before = peak()
        hist = dataset.hist(%s)
        print(peak() - before - hist.counts.nbytes - numpy.asarray(hist.edges).nbytes)
    """
    assert int(run(sys.executable, "-c", script % arguments, path).stdout) < 12 * 2**20


def test_no_mpi_is_loaded(run, path):
    if not os.path.exists("/proc/self/maps"):
        pytest.skip("needs /proc")
    script = "import riffle, sys; riffle.open(sys.argv[1]).query(); print(open(sys.argv[2]).read())"
    loaded = run(sys.executable, "-c", script, path, "/proc/self/maps").stdout
    assert "_native" in loaded and "libmpi" not in loaded
