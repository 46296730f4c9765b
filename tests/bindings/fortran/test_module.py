"""The Fortran module, by what writer.f90 leaves on disk."""

import csv
import json
import re

import pytest


@pytest.fixture(scope="module")
def written(mpirun, build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fortran")
    result = mpirun(4, build_dir / "tests/bin/fortran_writer", cwd=folder)
    return folder, result.stdout.strip()


def expected_record(rank, i):
    k = 1000 * rank + i
    numbers = [2**33, k, k + 0.5, -i, -k, k * 100000, 2**64 - k]
    return [*numbers, f"p{i % 100:02}", 2 * k, 4 * k, 7 * k, 11 * k, k + 0.25, 2.5]


def test_every_form_of_column_arrives(written, riffle):
    rows = list(csv.reader(riffle("query", written[0] / "forms.riffle").stdout.splitlines()))
    records = [[v if v.startswith("p") else json.loads(v) for v in row] for row in rows[1:]]
    assert records == [expected_record(r, i) for r in range(3) for i in range(1, 50 * r + 1)]


def test_names_and_attributes_lose_their_padding(written, riffle):
    info = json.loads(riffle("info", written[0] / "forms.riffle", "--json").stdout)
    assert info["fields"][0] == {"name": "f64", "type": "f64", "unit": "eV"}
    assert info["attributes"] == {
        "deck": "cold slab", "mass": 1.5, "box": [5, 10, 15], "cells": [2, 3, 4], "seed": 2**40
    }
    (step,) = info["steps"]
    assert (step["time"], step["ranks"]) == (0.125, 3)
    assert step["attributes"] == {
        "phase": "impact", "weights": [1.25, 2.25], "dt": 0.5, "lost": 7, "totals": [10, 11]
    }


def test_spoiled_and_aborted_steps_are_absent(written, riffle):
    info = json.loads(riffle("info", written[0] / "mistakes.riffle", "--json").stdout)
    assert [(step["step"], step["records"]) for step in info["steps"]] == [(3, 12)]


def test_version_is_the_librarys(written, riffle):
    assert written[1] in riffle("--version").stdout.split()


def test_constants_equal_the_headers(source_dir):
    header = (source_dir / "include/riffle/riffle.h").read_text()
    module = (source_dir / "bindings/fortran/riffle_c_api.f90").read_text()
    in_c = re.findall(r"(?m)^  (RIFFLE_\w+) = (\w+)", header)
    in_c += re.findall(r"#define (RIFFLE_TYPE_NAME_SIZE) (\d+)", header)
    in_fortran = re.findall(r"parameter :: (\w+) = (\d+)", module)
    assert in_c
    assert {n: int(v) for n, v in in_fortran} == {n: int(v, 0) for n, v in in_c}
