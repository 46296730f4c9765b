"""Writing columns that can lack values, which NumPy would round to floats."""

import sys

import pytest

pytest.importorskip("mpi4py")
pytest.importorskip("pandas")
pytest.importorskip("polars")
pytest.importorskip("pyarrow")

# In a process of its own, since one that has started MPI cannot run mpirun for other tests.
PROGRAM = """
import sys
import pandas, polars, pyarrow, riffle

columns = [
    lambda values: pandas.Series(values, dtype="Int64"),
    lambda values: pandas.Series(pandas.Categorical(values)),
    lambda values: pyarrow.chunked_array([values]),
    polars.Series,
]
with riffle.create(sys.argv[1], {"k": "u8", "v": "f8"}, key="k") as writer:
    for number, column in enumerate(columns):
        try:
            with writer.step(-1) as step:
                step.append(k=1, v=column([2**53 + 1, None]))
        except riffle.InvalidArgumentError as error:
            print(error)
        with writer.step(number) as step:
            step.append(k=column([2**53 + 1, 1]), v=column([3, 4]))
"""


def test_missing_values_are_refused_and_whole_columns_are_exact(run, tmp_path):
    import riffle

    lines = run(sys.executable, "-c", PROGRAM, tmp_path / "a").stdout.splitlines()
    assert lines == ["field 'v' has missing values; fill them, or leave those rows out"] * 4
    rows = riffle.open(tmp_path / "a").query()
    assert rows["step"].tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert rows["k"].tolist() == [1, 2**53 + 1] * 4 and rows["v"].tolist() == [4, 3] * 4
