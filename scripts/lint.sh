#!/usr/bin/env bash
# Checks the format and lints of every C, C++, Python and shell file. Runs all, then fails if any did.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

install_packages build test lint

failed=()
# check PATHSPEC... -- COMMAND...: runs the command on the files that match.
check() {
  local patterns=() files
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  shift
  mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "${patterns[@]}")
  say "$* (${#files[@]} files)"
  "$@" "${files[@]}" || failed+=("$1")
}

check '*.c' '*.cc' '*.h' -- clang-format --dry-run --Werror
check '*.cc' '*.h' ':!tests' ':!bench' ':!include' -- scripts/check_includes.py
check '*.py' '*.pyi' -- flake8
check 'bindings/*.py' 'bindings/*.pyi' 'scripts/*.py' 'bench/driver/*.py' -- mypy
check '*.sh' .ci/run -- shellcheck --external-sources
configure build-lint -DRIFFLE_BUILD_TESTS=ON -DRIFFLE_BUILD_BENCHMARKS=ON \
  -DRIFFLE_PRECOMPILE_HEADERS=OFF >/dev/null
check '*.c' '*.cc' -- scripts/tidy.py --build build-lint --jobs "$jobs"

if ((${#failed[@]})); then
  say "Failed: ${failed[*]}"
  exit 1
fi
say "No findings"
