#!/usr/bin/env bash
# Fuzzes readers: tests/fuzz/run.sh [SECONDS [READER...]], by default all five for 600 s each.
# A finding is left in build/fuzz, and the corpus grows from run to run.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
require_packages "${build_packages[@]}" "${command_packages[@]}" "${clang_packages[@]}"
require_python .ci/requirements.txt

seconds=${1:-600}
readers=("${@:2}")
((${#readers[@]})) || readers=(onnx onnxtxt prototxt caffemodel tflite)

cmake --preset fuzz --log-level=WARNING >/dev/null
cmake --build --preset fuzz -j "$(nproc)"
python tests/fuzz/seeds.py build/fuzz/corpus
printf '%s\n' "${readers[@]}" | xargs -P "$(nproc)" -I{} \
  env REGRAFT_FUZZ_READER={} build/fuzz/tests/fuzz/fuzz_readers build/fuzz/corpus/{} -max_total_time="$seconds" \
  -max_len=4096 -timeout=20 -malloc_limit_mb=1024 -verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/{}-
