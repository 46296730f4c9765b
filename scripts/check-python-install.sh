#!/usr/bin/env bash
# Installs the Python package with pip into a fresh environment, from a copy of the source that is
# then deleted, and queries a dataset with it; with MPI and mpi4py, it also writes one.
# Usage: check-python-install.sh DATASET
# PYTHON names the interpreter, which needs NumPy and venv.
set -euo pipefail
dataset=$(realpath "${1:?give a dataset to query}")
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
python=${PYTHON:-/usr/bin/python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH LD_LIBRARY_PATH

mkdir source
git -C "$source" ls-files -z --cached --others --exclude-standard |
  tar -C "$source" --null --files-from - -cf - | tar -C source -xf -
"$python" -m venv --system-site-packages venv

# The build backend comes from the system, from conda-forge, or else from pip's own index.
install=(venv/bin/pip install --quiet --no-cache-dir --disable-pip-version-check ./source)
if venv/bin/python -c 'import scikit_build_core' 2>/dev/null; then
  "${install[@]}" --no-build-isolation
elif command -v micromamba >/dev/null; then
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  micromamba create --quiet --yes --prefix "$work/backend" --channel conda-forge \
    "python=$version" scikit-build-core
  PYTHONPATH="$work/backend/lib/python$version/site-packages" "${install[@]}" --no-build-isolation
else
  "${install[@]}"
fi
rm -rf source backend

if ldd venv/lib/python*/site-packages/riffle/_native.*.so | grep -E 'libmpi|libriffle|not found'; then
  echo "The installed module must not need the libraries above" >&2
  exit 1
fi

venv/bin/python - "$dataset" <<'PYTHON'
import importlib.metadata
import pathlib
import sys

import numpy as np
import riffle

package = pathlib.Path(riffle.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
assert importlib.metadata.version("riffle") == riffle.__version__
with riffle.open(sys.argv[1]) as dataset:
    keys = dataset.query(step="last")[dataset.key]
    assert len(keys) == dataset.step_info("last")["records"] > 0
    assert dataset.top(1, step="last")[dataset.key][0] == np.nanmax(keys)
print(f"riffle {riffle.__version__}, installed by pip, read {len(keys)} records")
PYTHON

if ! command -v mpicc >/dev/null || ! venv/bin/python -c 'import mpi4py' 2>/dev/null; then
  echo "Writing is not checked: it needs MPI and mpi4py"
  exit
fi
set -a
# shellcheck source=scripts/local-mpi.env
source "$source/scripts/local-mpi.env"
set +a
timeout 120 mpiexec -n 2 venv/bin/python -c '
import riffle
from mpi4py import MPI

with riffle.create("written.riffle", {"rank": "i4"}, key="rank") as writer, writer.step(0) as step:
    step.append(rank=[MPI.COMM_WORLD.rank])
assert riffle.open("written.riffle").query()["rank"].tolist() == [0, 1]'
echo "It wrote a dataset on 2 ranks"
