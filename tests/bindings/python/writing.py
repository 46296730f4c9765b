"""What the tests of the writer share. Importing it skips them where nothing can be written."""

import importlib.util

import pytest

for module, reason in [
    ("riffle._native_writer", "this build has no MPI"),
    ("mpi4py", "writing needs mpi4py"),
]:
    if importlib.util.find_spec(module) is None:
        pytest.skip(reason, allow_module_level=True)
