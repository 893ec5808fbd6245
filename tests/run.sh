#!/usr/bin/env bash
# Builds and runs the Catch2 tests. Arguments go to ctest, as in `tests/run.sh -R passes`.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/packages.sh

require_packages "${build_packages[@]}" catch2
cmake --preset test --log-level=WARNING >/dev/null
cmake --build --preset test -j "$(nproc)"
ctest --preset test -j "$(nproc)" "$@"
