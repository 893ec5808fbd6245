#!/usr/bin/env bash
# benchmarks/run.sh [PART...] runs these parts, by default all of them. docs/performance.md has the method.
#
#   engine     the ladder beside MLIR's greedy driver
#   scaling    idle passes, and ten times the nodes
#   command    the whole command beside the Python optimizers
#   large      time and memory on large models, beside cp
#   verify     --verify at two sizes, and its memory
#   chart      the picture of the three comparisons above
#   compile    the time that one pass takes to compile
#   first      the README's first command, beside that of the commit REGRAFT_BASELINE
#   nodes      the nodes left, beside the Python optimizers
#   inference  ONNX Runtime's time after, over its time before
#   opsets     conversions between opsets, beside ONNX's and onnxscript's
#   tflite     conversions to TFLite, beside onnx2tf's
#   published  published models, on real inputs
#
# REGRAFT_CORPUS names the folder that holds models/ and tools/. engine, scaling, compile and first need none.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/packages.sh
corpus=${REGRAFT_CORPUS:-../shared}
results=build/benchmark/results
tool=build/benchmark/regraft

build() {
  require_packages "${build_packages[@]}" "${command_packages[@]}" libbenchmark-dev libmlir-19-dev llvm-19-dev python3 time
  cmake --preset benchmark --log-level=WARNING >/dev/null
  cmake --build --preset benchmark -j "$(nproc)" --target "$1" >&2
  mkdir -p $results
}

with_peers() {
  build regraft_command
  require_python .ci/requirements.txt benchmarks/requirements.txt
  python "$@"
}

export_large_models() {
  [[ -f build/large/llama_600m.json ]] && return
  python3 -m venv build/export_venv
  build/export_venv/bin/pip install --quiet --no-compile -r benchmarks/export_requirements.txt
  build/export_venv/bin/python "$corpus/tools/export.py" build/large --full bert_base llama_600m >&2
}

# In a fresh copy of the commit, without ccache: time_first_command COMMIT
time_first_command() {
  local copy TIMEFORMAT="| $1 | %0R s | %0U s + %0S s |"
  copy=$(mktemp -d)
  git archive "$1" | tar -x -C "$copy"
  time CCACHE_DISABLE=1 "$copy/examples/run.sh" &>/dev/null
  rm -rf "$copy"
}

(($#)) || set -- engine scaling command large verify chart compile first nodes inference opsets tflite published
for part in "$@"; do
  case $part in
    engine | scaling)
      build engine_benchmark
      python3 benchmarks/engine.py "$part" build/benchmark/benchmarks/engine_benchmark $results
      ;;
    command) with_peers benchmarks/command_time.py $tool "$corpus/models" $results ;;
    large)
      build regraft_command
      export_large_models
      python3 benchmarks/large_models.py $tool build/large $results
      ;;
    verify) with_peers benchmarks/verify_time.py $tool ;;
    chart) with_peers benchmarks/chart.py $results docs/images/speed.png ;;
    compile)
      require_packages "${build_packages[@]}" python3
      python3 benchmarks/compile_time.py
      ;;
    first)
      require_packages "${build_packages[@]}" "${command_packages[@]}" git
      printf '| Commit | Time | CPU time, user and system |\n|---|--:|--:|\n'
      for commit in "${REGRAFT_BASELINE:-71ed007}" HEAD; do time_first_command "$commit" 2>&1; done
      ;;
    nodes) with_peers benchmarks/node_counts.py --tool $tool "$corpus/models" ;;
    inference) with_peers benchmarks/inference_time.py --tool $tool "$corpus/models" ;;
    opsets)
      for converter in "$tool {input} -o {output}" onnx; do
        with_peers "$corpus/tools/check_target.py" --tool "$converter" --refusals 94 opsets "$corpus/models"
      done
      with_peers benchmarks/onnxscript_opsets.py "$corpus"
      ;;
    tflite)
      # It pins releases of its own of numpy, onnx and LiteRT.
      python3 -m venv build/onnx2tf_venv
      build/onnx2tf_venv/bin/pip install --quiet --no-compile 'onnx2tf<2'
      with_peers benchmarks/tflite_peers.py $tool build/onnx2tf_venv/bin/onnx2tf "$corpus/models" $results
      ;;
    published) with_peers benchmarks/published_models.py $tool ;;
    *) echo "there is no part called '$part'" >&2 && exit 2 ;;
  esac
done
