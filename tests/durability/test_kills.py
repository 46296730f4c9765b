"""A real job is killed again and again, and each time restarts on another number of ranks."""

import collections
import json
import re
import shutil

import pytest

KILLS = 20
# Open MPI otherwise gives the surviving ranks a second's grace.
NO_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": 0}


def test_a_job_killed_twenty_times_ends_as_an_undisturbed_one(mpirun, build_dir, tmp_path):
    job = build_dir / "tests" / "bin" / "mortal_job"
    dataset = tmp_path / "run.riffle"
    committed = 0
    cut_short = 0
    for seed in range(1, KILLS + 1):
        last = committed + 3
        ranks = 2 + seed % 3
        result = mpirun(ranks, job, dataset, committed, last, seed, status=None, env=NO_GRACE)
        assert "FAILED" not in result.stderr, result.stderr
        assert "signal 9" in result.stdout + result.stderr, result.stderr
        committed = max(map(int, re.findall(r"(?m)^\d+$", result.stdout)), default=committed)
        cut_short += committed < last
    print(f"{cut_short} of {KILLS} kills cut a step short")
    assert cut_short > 0

    last = committed + 3
    mpirun(1, job, dataset, committed, last)
    assert len(list(dataset.iterdir())) == last + 1, "debris is left"


@pytest.mark.parametrize("fate", ["drained", "wiped"])
def test_a_staged_job_killed_twenty_times(mpirun, riffle, build_dir, tmp_path, fate):
    job = build_dir / "tests" / "bin" / "mortal_job"
    dataset, stage, late = tmp_path / "run.riffle", tmp_path / "stage", tmp_path / "late"
    committed = 0
    at_stake = 0

    def last_step():
        steps = json.loads(riffle("info", dataset, "--json").stdout)["steps"]
        return steps[-1]["step"] if steps else 0

    for seed in range(1, KILLS + 1):
        stage.mkdir(exist_ok=True)
        ranks = 2 + seed % 2
        arguments = dataset, committed, committed + 3, seed, stage
        result = mpirun(ranks, job, *arguments, status=None, env=NO_GRACE)
        assert "FAILED" not in result.stderr, result.stderr
        returns = collections.Counter(map(int, re.findall(r"(?m)^\d+$", result.stdout)))
        ended = max((step for step, count in returns.items() if count == ranks), default=0)
        if late.exists():
            # It holds what the job before this one had staged.
            before = (dataset / "catalog").read_bytes()
            riffle("drain", late)
            assert (dataset / "catalog").read_bytes() == before
            shutil.rmtree(late)
        at_stake += last_step() < ended
        if fate == "drained":
            riffle("drain", stage)
            assert last_step() >= ended
            assert not any(path.is_file() for path in stage.rglob("*"))
        else:
            stage.rename(late)
        # The next job checks every record of these.
        committed = last_step()
    print(f"{at_stake} of {KILLS} kills left an ended step uncommitted")
    assert at_stake > 0
    mpirun(1, job, dataset, committed, committed + 3)
