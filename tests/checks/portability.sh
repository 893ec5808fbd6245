#!/usr/bin/env bash
# The slow checks that .ci/run leaves out: tests/checks/portability.sh [headers] [newest]
#
#   headers  each header compiles alone, and two files that include them all link
#   newest   both compilers build the tests and the host on conda-forge's newest libraries; needs micromamba
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/packages.sh
require_packages "${build_packages[@]}" "${clang_packages[@]}" catch2

headers() {
  local compile=(clang++-19 -std=c++20 -Iinclude -fno-relaxed-template-template-args -Wno-deprecated)
  (cd include && find regraft -name '*.hpp' | sort) >build/headers.txt
  xargs -P "$(nproc)" -I{} "${compile[@]}" -fsyntax-only -include {} -x c++ /dev/null <build/headers.txt
  sed 's/.*/#include "&"/' build/headers.txt >build/everything.cpp
  "${compile[@]}" -fPIC -c build/everything.cpp -o build/everything.o
  cp build/everything.o build/everything_again.o
  "${compile[@]}" -shared build/everything.o build/everything_again.o -o build/everything.so
  echo "ok    $(wc -l <build/headers.txt) headers"
}

newest() {
  local prefix=$PWD/build/conda compiler
  micromamba create -q -y -p "$prefix" -c conda-forge libboost-devel xtensor catch2
  micromamba list -p "$prefix" | grep -E 'libboost-headers|xtensor|catch2'
  for compiler in g++ clang++-19; do
    local folder=build/newest_$compiler
    # That Catch2 needs the libstdc++ beside it.
    cmake --preset test -B $folder -DCMAKE_CXX_COMPILER=$compiler -DCMAKE_PREFIX_PATH="$prefix" \
      -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib" -DREGRAFT_BUILD_EXAMPLES=ON >/dev/null
    # shellcheck disable=SC2046
    cmake --build $folder -j "$(nproc)" --target host $(ctest --test-dir $folder -N 2>/dev/null | awk '/Test +#/ {print $3}')
    ctest --test-dir $folder --output-on-failure
    $folder/examples/host/host
  done
}

mkdir -p build
(($#)) || set -- headers newest
for check in "$@"; do "$check"; done
