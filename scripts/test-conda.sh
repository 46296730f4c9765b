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
# The tests are small, and the build is most of the time that this takes.
scripts/install-conda.sh "$prefix" "-DCMAKE_CXX_FLAGS_RELEASE=$quick_to_compile"

say "Testing"
use_local_mpi
RIFFLE_TEST_BUILD_DIR=$prefix PYTHONDONTWRITEBYTECODE=1 micromamba run --prefix "$prefix" \
  python -m pytest -q -rfEs -p no:cacheprovider --confcutdir=tests tests/ecosystem "$@" |
  tee "$prefix/tests.log"
# The environment has every package, so only the sample data may be lacking.
if grep '^SKIPPED' "$prefix/tests.log" | grep -v 'no sample data'; then
  exit 1
fi
