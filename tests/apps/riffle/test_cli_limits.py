"""`riffle` under the limits of a shared machine: descriptors, permissions, threads and memory."""

import functools
import os
import shutil

import numpy as np
import pytest

BINS = 2**20


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return program


@pytest.fixture(scope="module")
def unprivileged(run):
    """unprivileged(*command): runs it bound by permissions and limits, which root is not."""
    if os.geteuid() != 0:
        return run
    # Root stays the effective user, who owns the test's files.
    prefix = [needs("setpriv"), "--ruid=54322", "--bounding-set=-all", "--inh-caps=-all"]
    if run(*prefix, "true", status=None).returncode != 0:
        pytest.skip("cannot give up root's privileges")
    return functools.partial(run, *prefix)


@pytest.mark.parametrize("free", [1, 4])
def test_few_descriptors_lose_no_record(run, riffle, bin_dir, sample, free):
    inherit = "; ".join(f"exec {number}</dev/null" for number in range(3, 23))
    script = f'{inherit}; ulimit -n {23 + free}; exec "$@"'
    for command in ["query", sample.path, "--skip-damaged"], ["verify", sample.path]:
        result = run("bash", "-c", script, "-", bin_dir / "riffle", *command)
        assert (result.stdout, result.stderr) == (riffle(*command).stdout, "")


@pytest.mark.parametrize("name", ["log-1", "manifest"])
def test_a_forbidden_file_is_not_damaged(unprivileged, bin_dir, copy, name):
    next(copy.path.glob(f"step-100.*/{name}")).chmod(0)
    for command in ["query", "--count", "--skip-damaged"], ["verify"]:
        result = unprivileged(bin_dir / "riffle", *command, copy.path, status=1)
        assert f"{name}: Permission denied" in result.stderr
        assert "is damaged" not in result.stderr and result.stdout == ""


def test_a_read_error_of_the_device_is_damage(riffle, copy):
    log = next(copy.path.glob("step-100.*/log-1"))
    log.unlink()
    log.symlink_to("/proc/self/mem")  # its first megabytes give EIO
    assert "Input/output error" in riffle("query", copy.path, "--skip-damaged").stderr
    assert "Input/output error" in riffle("verify", copy.path, status=1).stdout


@pytest.mark.parametrize("command", [["query"], ["hist", "--field", "x"], ["top", "-n", 50_000]])
def test_no_thread_can_start(unprivileged, riffle, bin_dir, large, command):
    limited = [needs("prlimit"), "--nproc=1", bin_dir / "riffle"]
    result = unprivileged(*limited, *command, large, "--threads", 16)
    assert result.stdout == riffle(*command, large, "--threads", 1).stdout


@pytest.fixture(scope="module")
def many_steps(write_sample):
    random = np.random.default_rng(5)
    dtype = [("energy", "<f8"), ("x", "<f8")]
    steps = {step: random.normal(size=40_000).view(dtype) for step in range(4)}
    return write_sample(steps, "--key", "energy")


GRID = ["--field", "energy,x"]


@pytest.mark.parametrize(
    "options, held",
    [
        ([], 0),
        (["--json"], 0),
        (["--field", "x", "--weight", "x", "-o", "h.npy"], 0),
        (["--bars", "--step", "2:"], 16 * BINS),
        (GRID, 0),
        ([*GRID, "--json"], 0),
    ],
)
def test_a_histogram_keeps_to_its_memory(run, bin_dir, many_steps, tmp_path, options, held):
    def peak(bins):
        command = ["hist", many_steps.path, "--bins", bins, "--memory", "4MiB", *options]
        with open(os.devnull, "w") as nowhere:
            timed = [needs("time"), "-f", "%M", bin_dir / "riffle", *command]
            result = run(*timed, stdout=nowhere, cwd=tmp_path)
        return int(result.stderr.split()[-1]) * 1024

    assert peak(2**10 if GRID[1] in options else BINS) - peak(20) < 6 * 2**20 + held


@pytest.mark.parametrize("form", [[], ["--json"], ["--bars"]])
def test_a_histogram_is_the_same_in_any_memory(riffle, sample, form):
    command = ["hist", sample.path, "--bins", 100_000, "--log", *form]
    small, large = riffle(*command, "--memory", "4MiB"), riffle(*command)
    assert (small.stdout, small.stderr) == (large.stdout, large.stderr)
