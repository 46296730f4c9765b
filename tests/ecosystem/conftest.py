"""The datasets that the tests of Arrow, DuckDB, polars and Dask share."""

import pytest
from dataframe_cases import write_awkward, write_large


@pytest.fixture(scope="session")
def awkward(replay, tmp_path_factory):
    return write_awkward(replay, tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def large_path(replay, tmp_path_factory):
    return write_large(replay, tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def large(large_path):
    return pytest.importorskip("riffle").open(large_path)
