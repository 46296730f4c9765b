#!/usr/bin/env bash
# Installs Riffle's rivals, builds the benchmarks in build-bench/, and runs them. See --help, and
# docs/benchmarks.md.
caller=$PWD
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

build=$PWD/build-bench
rivals=$build/rivals
# The distribution's Python is the one that its Matplotlib was installed for.
python=python3
[[ ! -x /usr/bin/python3 ]] || python=/usr/bin/python3
driver=(env "PYTHONPATH=$PWD" PYTHONDONTWRITEBYTECODE=1 "$python" -m bench.driver)
[[ " $* " != *" --help "* && " $* " != *" -h "* ]] || exec "${driver[@]}" --help

install_conda_rivals() {
  [[ ! -e $rivals/include/duckdb.h ]] || return 0
  local conda options=(--quiet --yes --prefix "$rivals" --override-channels --channel conda-forge)
  conda=$(find_conda) || return 1
  say "Installing ADIOS2 and DuckDB in $rivals"
  # Asked for together, DuckDB's headers can hold the library back; its C API is stable.
  "$conda" create "${options[@]}" 'libadios2=*=nompi*' 'libduckdb>=1.3' >&2 &&
    "$conda" install "${options[@]}" --no-deps libduckdb-devel >&2
}

install_packages build bench
install_conda_rivals || say "Going on without ADIOS2 and DuckDB, which need micromamba or conda"
say "Building"
configure "$build" -DRIFFLE_BUILD_BENCHMARKS=ON -DRIFFLE_WITH_MPI=ON -DRIFFLE_WITH_FORTRAN=OFF \
  "-DRIFFLE_BENCH_RIVALS_PREFIX=$rivals" >&2
cmake --build "$build" --parallel "$jobs" --target benchmarks >&2
use_local_mpi
say "Measuring"
cd "$caller"
exec "${driver[@]}" "$@"
