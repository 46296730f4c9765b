#!/usr/bin/env bash
# Installs Riffle in a conda environment in build-conda/, and runs there the tests that need packages
# which Debian lacks. It needs micromamba. Arguments go to pytest.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

prefix=$PWD/build-conda
if [[ ! -d $prefix/conda-meta ]]; then
  say "Creating the environment"
  micromamba create --quiet --yes --no-pyc --prefix "$prefix" \
    --file environment.yml --file tests/ecosystem/environment.yml
fi
scripts/install-conda.sh "$prefix" "${quick_build[@]}"

say "Testing"
use_local_mpi
RIFFLE_TEST_BUILD_DIR=$prefix PYTHONDONTWRITEBYTECODE=1 micromamba run --prefix "$prefix" \
  python -m pytest -q -rfEs -p no:cacheprovider --confcutdir=tests tests/ecosystem "$@" |
  tee "$prefix/tests.log"
# The environment has every package.
if grep -E '^SKIPPED.*(could not import|this build)' "$prefix/tests.log"; then
  exit 1
fi
