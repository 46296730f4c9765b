"""Runs the README's code, block by block in its order, in one empty directory.

  ```c       a whole MPI program. It is compiled as C99 without a warning and run on 2 ranks, with
             no arguments; it must write a dataset `*.riffle` that has records.
  ```python  a script; skipped if the Python package was not built.
  ```sh      commands, with `riffle` and `riffle-replay` on PATH and `build/` and the checkout's
             `tests/` in the directory. Lines that SET_UP matches are left to check-install.sh
             and .ci/run; a script named there must exist. `demo.riffle` is there already, as
             scripts/demo.sh leaves it but with fewer records.

Blocks with any other tag, such as `text` for output, are not run.
"""

import json
import os
import re
import sys

import pytest

SET_UP = re.compile(r"(?m)^(?:bash |\./)?(scripts/\S+|git|cd|cmake|cpack|pip3?|sudo|spack)\b.*$")


@pytest.fixture
def readme(source_dir, build_dir, bin_dir, tmp_path, run, mpirun, riffle):
    """How to run each kind of block."""

    def c(code):
        (tmp_path / "readme.c").write_text(code)
        libraries = build_dir / "lib"
        run(
            os.environ.get("RIFFLE_TEST_MPICC", "mpicc"), "-std=c99", "-Wall", "-Werror",
            "readme.c", "-o", "readme", f"-I{source_dir}/include", f"-L{libraries}",
            f"-Wl,-rpath,{libraries}", "-lriffle_write", "-lriffle_core", "-lm", cwd=tmp_path,
        )
        before = set(tmp_path.glob("*.riffle"))
        mpirun(2, "./readme", cwd=tmp_path)
        (dataset,) = set(tmp_path.glob("*.riffle")) - before
        assert json.loads(riffle("info", dataset, "--json").stdout)["steps"][-1]["records"] > 0

    def python(code):
        run(sys.executable, "-c", code, cwd=tmp_path, env={"PYTHONPATH": build_dir / "python"})

    def sh(code):
        code = code.replace("\\\n", " ")
        for program in SET_UP.findall(code):
            assert not program.startswith("scripts/") or os.access(source_dir / program, os.X_OK)
        environment = {"PATH": f"{bin_dir}:{os.environ['PATH']}", "RIFFLE_STALL": 60}
        run("bash", "-e", "-o", "pipefail", "-c", SET_UP.sub("", code), cwd=tmp_path,
            env=environment)

    (tmp_path / "build").symlink_to(build_dir)
    (tmp_path / "tests").symlink_to(source_dir / "tests")
    return {"c": c, "python": python, "sh": sh}


def test_every_block_runs(readme, source_dir, build_dir, tmp_path, replay):
    text = (source_dir / "README.md").read_text()
    blocks = re.findall(r"(?ms)^```(c|python|sh)\n(.*?)^```$", text)
    assert {language for language, _ in blocks} == set(readme)

    demo = tmp_path / "demo.riffle"
    replay(2, "--synthetic", "vpic", "--records", 50000, "--steps", 4, "-o", demo)
    has_python = any(build_dir.glob("python/riffle/_native*.so"))
    for language, code in blocks:
        if language != "python" or has_python:
            readme[language](code)
    if not has_python:
        pytest.skip("the Python block was not run, since the package was not built")
