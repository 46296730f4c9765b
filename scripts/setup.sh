# shellcheck shell=bash
# Sourced by the other scripts: moves to the checkout, and installs and builds what they ask for.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034 # used by the scripts that source this one
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# CMake arguments for a build that is only tested, at a third of the usual time: files are compiled
# together, and barely optimised. Later versions of xxHash ask for inlining that -Og refuses.
# shellcheck disable=SC2034
quick_build=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 -DRIFFLE_PRECOMPILE_HEADERS=OFF
  -DCMAKE_BUILD_TYPE=Debug "-DCMAKE_C_FLAGS_DEBUG=-Og -g1"
  "-DCMAKE_CXX_FLAGS_DEBUG=-Og -g1 -DXXH_NO_INLINE_HINTS -Wno-subobject-linkage")

say() { printf '\n== %s\n' "$*" >&2; }

# The distribution's LAMMPS and parallel HDF5 bring Open MPI, which would displace any other MPI.
open_mpi_suits() {
  ! command -v mpiexec >/dev/null || [[ $(mpiexec --version) == *Open* ]]
}

# Prints the Debian and Ubuntu packages of one group.
packages_for() {
  case $1 in
    build)
      echo g++ cmake ninja-build libsnappy-dev libxxhash-dev libboost-container-dev \
        libcli11-dev nlohmann-json3-dev rapidjson-dev zlib1g-dev libhdf5-dev
      # An MPI that is already there, such as MPICH or a cluster's own, is the one to use.
      if ! command -v mpicc >/dev/null || ! command -v mpiexec >/dev/null; then
        echo libopenmpi-dev openmpi-bin
      fi
      ;;
    test)
      echo libgtest-dev locales libgmock-dev libbenchmark-dev gfortran pkg-config time \
        pybind11-dev python3-dev python3-pytest python3-numpy python3-h5py python3-pandas \
        python3-matplotlib
      if open_mpi_suits; then echo liblammps-dev python3-mpi4py; fi
      ;;
    bench)
      echo libbenchmark-dev librocksdb-dev pkg-config python3-matplotlib
      if open_mpi_suits; then echo libhdf5-openmpi-dev; fi
      ;;
    fuzz) echo clang libclang-rt-dev ;;
    portability) echo clang g++-aarch64-linux-gnu qemu-user ;;
    simulate) echo libsimgrid-dev python3 ;;
    lint) echo git clang-format clang-tidy flake8 mypy shellcheck ;;
    package) echo git dpkg-dev file python3-pip python3-venv python3-setuptools python3-wheel ;;
  esac
}

# Installs the packages of the given groups that are missing, through sudo unless run as root.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu: expecting the dependencies in docs/install.md to be there"
    return
  fi
  local group package missing=() as_root=()
  for group in "$@"; do
    for package in $(packages_for "$group"); do
      if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
        missing+=("$package")
      fi
    done
  done
  ((${#missing[@]})) || return 0

  say "Installing ${missing[*]}"
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null || ! sudo true; then
      echo "Installing needs root or sudo. Have an administrator run this, then try again:" >&2
      echo "  apt-get install --no-install-recommends ${missing[*]}" >&2
      exit 1
    fi
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3)
  # One unreachable third-party source fails the update, yet the install may well succeed.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# configure DIRECTORY [cmake arguments...]. A directory that exists keeps its generator and
# its use of ccache.
configure() {
  local precompile=ON
  if command -v ninja >/dev/null; then
    export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  fi
  if command -v ccache >/dev/null; then
    export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
    precompile=OFF # ccache does not cache what uses precompiled headers
  fi
  cmake -S . -B "$1" -DRIFFLE_PRECOMPILE_HEADERS=$precompile "${@:2}"
}

find_conda() {
  local found
  found=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $found ]] && echo "$found"
}

use_local_mpi() {
  set -a
  # shellcheck source=scripts/local-mpi.env
  source scripts/local-mpi.env
  set +a
}
