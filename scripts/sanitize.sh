#!/usr/bin/env bash
# Runs the unit and MPI tests under AddressSanitizer and UndefinedBehaviorSanitizer, in
# build-sanitize/, and the threaded ones under ThreadSanitizer, in build-tsan/. Arguments go to ctest.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages build test
ctest_arguments=("$@")
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
# Recording where all memory was allocated is slow. Raise it to read a report.
export ASAN_OPTIONS=${ASAN_OPTIONS:-malloc_context_size=3}
# MPI is not instrumented, so its own synchronisation cannot be seen.
export TSAN_OPTIONS=${TSAN_OPTIONS:-ignore_noninstrumented_modules=1 halt_on_error=1}

# run_under SANITIZERS DIRECTORY LABEL...
run_under() {
  local labels=("${@:3}")
  say "Building with $1"
  configure "$2" "${quick_build[@]}" -DRIFFLE_BUILD_TESTS=ON "-DRIFFLE_SANITIZE=$1" -DRIFFLE_WITH_MPI=ON \
    -DRIFFLE_WITH_FORTRAN=OFF -DRIFFLE_WITH_PYTHON=OFF
  cmake --build "$2" --parallel "$jobs" --target "${labels[@]/%/_tests}"
  say "Testing with $1"
  ctest --test-dir "$2" --parallel "$jobs" --output-on-failure --no-tests=error \
    --label-regex "$(IFS='|' && echo "${labels[*]}")" "${ctest_arguments[@]}"
}

run_under address,undefined build-sanitize unit mpi
# The type of the key makes no difference to the threads.
GTEST_FILTER='-Types/RowsTest.*' run_under thread build-tsan threads
