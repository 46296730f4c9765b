#!/usr/bin/env bash
# Creates the conda environment of environment.yml, and builds and installs Riffle in it: the
# libraries, the programs and the Python package. It needs micromamba, mamba or conda, and no root.
#
#   scripts/install-conda.sh                           the environment named riffle
#   scripts/install-conda.sh PREFIX [cmake arguments]  the one in that directory
#
# An environment that exists is used as it is.
where=(--name riffle)
(($# == 0)) || where=(--prefix "$(realpath --canonicalize-missing "$1")")
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

if ! conda=$(find_conda); then
  echo "This needs micromamba, mamba or conda. Install one, or see docs/install.md." >&2
  exit 1
fi
inside() { "$conda" run "${where[@]}" "$@"; }

if ! inside true 2>/dev/null; then
  say "Creating the environment"
  "$conda" env create --quiet --yes "${where[@]}" --file environment.yml
fi
prefix=$(inside printenv CONDA_PREFIX | head -n 1)
packages=$("$prefix/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

say "Building"
inside cmake -S . -B "$build" -G Ninja -Wno-dev "-DCMAKE_INSTALL_PREFIX=$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
  "-DCMAKE_PREFIX_PATH=$prefix" -DRIFFLE_WITH_MPI=ON \
  -DRIFFLE_WITH_HDF5=ON -DRIFFLE_WITH_ADIOS2=ON -DRIFFLE_WITH_FORTRAN=OFF -DRIFFLE_WITH_PYTHON=ON \
  "-DPython_EXECUTABLE=$prefix/bin/python" "-DRIFFLE_INSTALL_PYTHONDIR=$packages" "${@:2}"
inside cmake --build "$build" --parallel "$jobs"
inside cmake --install "$build" >/dev/null
say "Riffle is installed. Use it after: ${conda##*/} activate ${where[1]}"
