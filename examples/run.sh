#!/usr/bin/env bash
# Builds the regraft command and runs it with the given arguments, or else on the model in examples/models.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/.ci/packages.sh"

require_packages "${build_packages[@]}" "${command_packages[@]}"
(cd "$root" && cmake --preset release --log-level=WARNING >/dev/null && cmake --build --preset release -j "$(nproc)" --target regraft_command) >&2

(($#)) || set -- "$root/examples/models/tiny_vit.onnx" -o "$root/build/release/tiny_vit.onnx"
exec "$root/build/release/regraft" "$@"
