#!/usr/bin/env bash
# Installs what the tests need, builds everything in build/, and runs them. Arguments go to ctest.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages build test
say "Building"
configure build -DRIFFLE_BUILD_TESTS=ON -DRIFFLE_BUILD_BENCHMARKS=ON \
  -DRIFFLE_WITH_MPI=ON -DRIFFLE_WITH_HDF5=ON
cmake --build build --parallel "$jobs"
say "Testing"
ctest --test-dir build --parallel "$jobs" --output-on-failure --no-tests=error "$@"
