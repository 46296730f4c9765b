#!/usr/bin/env bash
# fuzz.sh [SECONDS [NAME...]]: builds the fuzzers in build-fuzz/, and runs each (or those named) for
# SECONDS, 600 by default, as many at a time as there are cores. Corpora, logs and findings stay in
# build-fuzz/fuzz/.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

seconds=${1:-600}
names=("${@:2}")
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 [SECONDS [NAME...]]" >&2
  exit 2
fi
if ((${#names[@]} == 0)); then
  mapfile -t names < <(basename -s _fuzzer.cc tests/fuzz/*_fuzzer.cc)
fi
bin=build-fuzz/tests/bin
work=build-fuzz/fuzz

install_packages build test fuzz
say "Building the fuzzers"
CC=${CC:-clang} CXX=${CXX:-clang++} configure build-fuzz -DRIFFLE_BUILD_TESTS=ON \
  -DRIFFLE_BUILD_FUZZERS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1" \
  -DBUILD_SHARED_LIBS=OFF -DRIFFLE_WITH_MPI=OFF -DRIFFLE_WITH_HDF5=OFF -DRIFFLE_WITH_PYTHON=OFF
cmake --build build-fuzz --parallel "$jobs" --target make_seeds "${names[@]/%/_fuzzer}"

say "Making seeds"
mkdir -p "$work"/{manifest,footer,block,lammps,vpic,where} "${names[@]/#/$work/}"
"$bin/make_seeds" "$work" tests/golden/*.riffle
# seed NAME FROM FILE...: real files from byte FROM on, behind the byte that selects a bare input.
seed() {
  local file
  for file in "${@:3}"; do
    [[ -f $file ]] || continue
    { printf '\0' && head -c 4096 "$file" | tail -c "+$2"; } >"$work/$1/seed-${file//\//-}"
  done
}
samples=${RIFFLE_SAMPLE_DATA:-../shared/data}
echo -n 'key < 1e9 and not (speed >= -1 or 2 < id <= 700) and flag != 3' >"$work/where/seed"
echo -n 'hypot(key - 8e8, id % 7) / -speed**2 < log(flag) or ever(3:4, min(id, step) > 3)' >"$work/where/sum"
echo -n 'atan2(floor(id * serial), abs(key)) + asin(speed) * exp(time)' >"$work/where/value"
seed lammps 1 "$samples"/lammps-forms/*
seed vpic 24 "$samples"/vpic-probe/*/*.0

fuzz() {
  local log=$work/$1.log
  if UBSAN_OPTIONS=print_stacktrace=1 "$bin/$1_fuzzer" "$work/$1" -max_total_time="$seconds" \
    -timeout=25 -malloc_limit_mb=512 -artifact_prefix="$work/$1-" >"$log" 2>&1; then
    echo "$1: $(tail -n 1 "$log"), no finding"
  else
    tail -n 50 "$log"
    echo "$1: FINDING; see $log"
    return 1
  fi
}
say "Fuzzing ${names[*]} for $seconds s each"
export -f fuzz
export bin work seconds
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "${names[@]}" | xargs -P "$jobs" -n 1 bash -c 'fuzz "$0"'
