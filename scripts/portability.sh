#!/usr/bin/env bash
# Builds and tests with other compilers, another MPI and another processor, in build-portability/.
#
#   scripts/portability.sh [clang] [gcc] [aarch64]     all three by default
#
#   clang     the distribution's Clang and Open MPI
#   gcc       conda-forge's latest GCC, MPICH and libraries; needs micromamba, mamba or conda
#   aarch64   the reader, cross-built, reads the golden datasets under QEMU
#
# Root only installs: the builds and tests run as the user nobody.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

work=$PWD/build-portability
parts=("$@")
((${#parts[@]})) || parts=(clang gcc aarch64)

fetch_clang() { :; }

fetch_gcc() {
  [[ ! -e $work/conda ]] || return 0
  local conda
  conda=$(find_conda) || true
  "${conda:?micromamba, mamba or conda is needed}" create --quiet --yes --prefix "$work/conda" \
    --override-channels --channel conda-forge gcc gxx gfortran mpich cmake ninja pkg-config snappy \
    xxhash libboost-headers cli11 nlohmann_json rapidjson zlib 'hdf5=*=nompi*' gtest python numpy \
    pytest h5py pandas pybind11
}

# Unpacks the distribution's arm64 libraries, and leaves the system's list of architectures alone.
fetch_aarch64() (
  [[ ! -e $work/arm64/usr ]] || exit 0
  mkdir -p "$work/arm64/lists/partial" && cd "$work/arm64"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$PWD"
    -o "Dir::State::Lists=$PWD/lists" -o Dir::State::status=/dev/null)
  "${apt[@]}" update || true
  "${apt[@]}" download libsnappy-dev libsnappy1v5 libgtest-dev libgmock-dev
  for package in ./*.deb; do dpkg-deb --extract "$package" .; done
  sed -i "s|\"/usr|\"$PWD/usr|" usr/lib/aarch64-linux-gnu/cmake/*/*.cmake
)

# build_and_test DIRECTORY [cmake arguments...]
build_and_test() {
  configure "$@" -DRIFFLE_BUILD_TESTS=ON -DRIFFLE_WITH_MPI=ON -DRIFFLE_WITH_HDF5=ON
  cmake --build "$1" --parallel "$jobs"
  ctest --test-dir "$1" --parallel "$jobs" --output-on-failure
}

test_clang() { CC=clang CXX=clang++ build_and_test "$work/clang"; }

test_gcc() {
  local -x PATH=$work/conda/bin:$PATH CC=gcc CXX=g++ FC=gfortran
  local -x LDFLAGS="-L$work/conda/lib -Wl,-rpath,$work/conda/lib"
  # The system's LAMMPS belongs to another MPI.
  build_and_test "$work/gcc" "-DCMAKE_PREFIX_PATH=$work/conda" -DCMAKE_IGNORE_PREFIX_PATH="/usr;/"
}

test_aarch64() {
  local libraries=$work/arm64/usr/lib/aarch64-linux-gnu tests=(golden_test formats_test index_test)
  configure "$work/aarch64" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
    "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu;-E;LD_LIBRARY_PATH=$libraries" \
    "-DCMAKE_PREFIX_PATH=$work/arm64/usr" -DRIFFLE_BUILD_TESTS=ON -DRIFFLE_BUILD_APPS=OFF \
    -DRIFFLE_WITH_MPI=OFF -DRIFFLE_WITH_PYTHON=OFF
  cmake --build "$work/aarch64" --parallel "$jobs" --target "${tests[@]}"
  ctest --test-dir "$work/aarch64" --parallel "$jobs" --output-on-failure --no-tests=error \
    --tests-regex "$(IFS='|' && echo "${tests[*]}")"
}

for part in "${parts[@]}"; do
  declare -F "test_$part" >/dev/null || { say "There is no part '$part'" && exit 2; }
done
mkdir -p "$work"
install_packages build test portability
for part in "${parts[@]}"; do "fetch_$part"; done
if ((EUID == 0)); then
  chown nobody "$work"
  exec setpriv --reuid nobody --regid nogroup --clear-groups --reset-env \
    env "HOME=$work" "PATH=$PATH" "CMAKE_BUILD_PARALLEL_LEVEL=$jobs" bash scripts/portability.sh "${parts[@]}"
fi
for part in "${parts[@]}"; do
  say "Building and testing: $part"
  "test_$part"
done
