"""The benchmarks at a tiny size. What they measure is not judged."""

import json
import os
import random
import shlex
import struct
import sys

import pytest

OWN_PROGRAMS = ["riffle", "riffle-bench-write", "riffle-bench-read", "riffle-bench-trace"]


@pytest.fixture
def drive(run, mpiexec, source_dir, build_dir, tmp_path):
    def launch(*args, build=build_dir, status=0):
        scratch = tmp_path / "scratch"
        result = run(
            sys.executable, "-m", "bench.driver", "--repeats=1", "--settle=0", "--many-ranks=4",
            "--option=stall=inf", "--build", build, "--disk", scratch, "--tmpfs", scratch,
            "--output", tmp_path / "out", "--mpiexec", shlex.quote(mpiexec[0]), *args,
            cwd=source_dir, status=status, timeout=500,
        )
        assert not list(scratch.glob("*"))
        if status != 0:
            return result.stderr
        report = json.loads((tmp_path / "out" / "results.json").read_text())
        return {**report, **{section["name"]: section for section in report["sections"]}}

    return launch


def checksums(section):
    return {sample["checksum"] for sample in section["samples"]}


def test_every_section_runs_and_judges_its_targets(drive, tmp_path):
    report = drive("--records=20000", "--logs=70", "--log-runs=3", "--layouts=columns",
                   "--caches=warm", "--many-steps=20")
    assert len(report["sections"]) == 16
    writing = ("paced", "staged", "write", "tmpfs")
    assert len(set.union(*(checksums(report[name]) for name in writing))) == 1
    for sample in report["paced"]["samples"]:
        assert sample["seconds"] >= sample["paced_bytes"] / 2 / 100e6 > 0
    staged = {s["contender"]: s for s in report["staged"]["samples"] if s["case"] == "durable"}
    assert all(s["seconds"] >= s["paced_bytes"] / 2 / 100e6 > 0 for s in staged.values())
    assert staged["staged-id"]["staged_bytes"] > 0 and "staged_bytes" not in staged["async"]
    assert staged["staged-id"]["background_cpu_seconds"] > 0
    each, bundled = report["frequent"]["samples"]
    assert each["checksum"] == bundled["checksum"] and each["entries"] > bundled["entries"]
    assert each["last_bytes"] > each["last_bytes_without_logs"] > 0
    markdown = (tmp_path / "out" / "results.md").read_text(encoding="utf-8")
    for section in report["sections"]:
        judged = [f for f in section["figures"] if f["target"] and f["value"] is not None]
        assert judged
        for figure in judged:
            relation, limit = figure["target"].split()
            value, limit = figure["value"], float(limit)
            met = {"≤": value <= limit, "<": value < limit, "≥": value >= limit}[relation]
            assert figure["verdict"] == ("met" if met else "MISSED")
            assert figure["name"] in markdown
    tenths = {s["rows"] for s in report["read"]["samples"] if s["percent"] == 10}
    assert tenths and all(2000 <= rows < 2010 for rows in tenths)
    assert "pointer-ux" in {sample["contender"] for sample in report["paced"]["samples"]}
    ways = {(sample["contender"], sample["way"]) for sample in report["planner"]["samples"]}
    assert ways >= {("index", "index of ux"), ("index", "ID index"), ("scan", "scan")}
    assert {(c["layout"], c["cache"]) for c in report["planner"]["cases"]} == {("columns", "warm")}
    assert [sample["rows"] for sample in report["order"]["samples"]] == [20000, 200000]
    assert len(report["logs"]["cases"]) == 8 and all(c["rows"] for c in report["logs"]["cases"])


def test_a_given_trace_with_odd_records(drive, tmp_path):
    rng = random.Random(1)
    keys = [rng.choice([0.0, -0.0, float("nan"), rng.gauss(0, 1)]) for _ in range(5001)]
    rows = (struct.pack("<3sdi", rng.randbytes(3), key, rng.randint(-99, 99)) for key in keys)
    (tmp_path / "odd.0.0").write_bytes(b"".join(rows))
    report = drive("--trace", tmp_path / "odd.0.0", "--schema=tag:bytes3,e:f64,n:i32", "--key=e",
                   "--id=n", "--sections=write,read,ids", "--ranks=3")
    assert {(s["records"], s["record_size"]) for s in report["write"]["samples"]} == {(5001, 15)}
    assert len(checksums(report["write"])) == 1


def test_the_analyses_take_positions_of_double_precision(drive, tmp_path):
    rng = random.Random(2)
    rows = (struct.pack("<f3d2f", *(rng.random() for _ in range(6))) for _ in range(3000))
    (tmp_path / "wide.0.0").write_bytes(b"".join(rows))
    report = drive("--trace", tmp_path / "wide.0.0", "--sections=analysis",
                   "--schema=energy:f32,x:f64,y:f64,z:f64,ux:f32,w:f32")
    asked = {sample["question"] for sample in report["analysis"]["samples"]}
    assert asked == {"spectrum", "moments", "phase-space", "expression", "band", "box"}


def test_a_missing_rival_is_skipped_visibly(drive, bin_dir, tmp_path):
    (tmp_path / "bare" / "bin").mkdir(parents=True)
    for name in OWN_PROGRAMS:
        (tmp_path / "bare" / "bin" / name).symlink_to(bin_dir / name)
    report = drive("--records=1K", "--sections=read", "--rivals=duckdb", build=tmp_path / "bare")
    assert any(line.startswith("duckdb") for line in report["skipped"])
    verdicts = {f["verdict"] for f in report["read"]["figures"] if "duckdb" in f["name"]}
    assert verdicts == {"skipped"}


def test_one_wrong_byte_fails_the_run(run, mpirun, bin_dir, tmp_path):
    common = ["-d", tmp_path, "--records=1000"]
    mpirun(1, bin_dir / "riffle-bench-write", *common, "-c", "raw-direct", "--keep", "--settle=0")
    read = [bin_dir / "riffle-bench-read", *common, "-c", "scan", "--percents=100"]
    run(*read)
    dump = tmp_path / "raw-direct.bench" / "step1.rank0"
    records = bytearray(dump.read_bytes())
    records[-1] ^= 1
    dump.write_bytes(records)
    assert "but the trace has 1000 with checksum" in run(*read, status=1).stderr


def test_a_step_of_many_logs_is_valid(run, bin_dir, tmp_path):
    path = tmp_path / "logs.riffle"
    run(bin_dir / "riffle-bench-logs", f"dataset={path}", "logs=70")
    run(bin_dir / "riffle", "verify", path)


def test_other_records_than_those_of_brute_force_fail_the_run(run, mpirun, bin_dir, tmp_path):
    mpirun(1, bin_dir / "riffle-bench-write", "-d", tmp_path, "-c", "pointer", "--records=1000",
           "--tie=bz", "--tie-percent=1", "--keep", "--settle=0")
    ask = [bin_dir / "riffle-bench-ask", f"dataset={tmp_path / 'pointer.bench'}", "check=truth"]
    run(*ask, "ask=count")
    assert "but the trace has 1000 with checksum" in run(*ask, status=1).stderr


def test_a_writer_that_escapes_the_pace_fails_the_run(mpirun, bin_dir, tmp_path):
    write = [bin_dir / "riffle-bench-write", "-d", tmp_path, "--records=100000", "--pace=1000"]
    mpirun(1, *write, "-c", "raw-plain")
    try:
        os.close(os.open(tmp_path / "probe", os.O_CREAT | os.O_WRONLY | os.O_DIRECT))
    except OSError:
        pytest.skip("this file system has no direct I/O")
    assert "--pace does not see" in mpirun(1, *write, "-c", "raw-direct", status=1).stderr


def test_a_stage_that_is_too_small_fails_the_run(mpirun, bin_dir, tmp_path):
    result = mpirun(2, bin_dir / "riffle-bench-write", "-d", tmp_path, "--records=50000", "-c",
                    "staged", "-O", "stage_size=1MiB", "--settle=0", "--no-warm-up", status=1)
    assert "did not take the whole step" in result.stderr


def test_wrong_usage_names_the_cause(drive, tmp_path):
    assert "choose from paced, staged" in drive("--sections=wrote", status=2)
    assert "choose from rows, columns" in drive("--layouts=row", status=2)
    assert "absent" in drive("--trace", tmp_path / "absent", status=1)
