#!/usr/bin/env bash
# Builds and runs the Catch2 tests: tests/run.sh [--sanitize] [CTEST_ARGUMENT...], as in `tests/run.sh -R passes`.
# With --sanitize, Clang builds them with AddressSanitizer and UBSan.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/packages.sh

preset=test
packages=("${build_packages[@]}" catch2)
if [[ ${1:-} == --sanitize ]]; then
  preset=sanitize
  packages+=("${clang_packages[@]}")
  shift
fi

require_packages "${packages[@]}"
cmake --preset $preset --log-level=WARNING >/dev/null
cmake --build --preset $preset -j "$(nproc)"
ctest --preset $preset -j "$(nproc)" "$@"
