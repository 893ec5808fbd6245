#!/usr/bin/env bash
# Builds examples/host outside the checkout, getting regraft in each of the four ways that CMake offers.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake -S "$root" -B library -G Ninja -DREGRAFT_BUILD_TESTS=OFF -DREGRAFT_BUILD_EXAMPLES=OFF >/dev/null
(cd library && cpack >/dev/null)

# consume NAME CMAKE_CODE [OPTION...]
consume() {
  mkdir app
  cp -r "$root/examples/host" app
  printf 'cmake_minimum_required(VERSION 3.25)\nproject(consumer CXX)\n%s\nadd_subdirectory(host)\n' "$2" >app/CMakeLists.txt
  cmake -S app -B app/build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}" >/dev/null
  if [[ $(grep -c '"file":' app/build/compile_commands.json) != 2 ]] || grep -E -- '-W(all|error)' app/build/compile_commands.json; then
    echo "$1: the consumer got our programs or our warnings" >&2
    exit 1
  fi
  cmake --build app/build >log || { cat log >&2; exit 1; }
  app/build/host/host | grep -x 'after: Dense@1 Scale@2 Join@0' >/dev/null
  rm -rf app regraft
  echo "ok    $1"
}

# Each way leaves regraft in the same folder, so ccache can tell where a compilation is the same as before.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime

cmake --install library --prefix regraft >/dev/null
consume from_install 'find_package(regraft 0.1 REQUIRED)' -DCMAKE_PREFIX_PATH="$scratch/regraft"

mkdir regraft
tar -xf library/regraft-*.tar.gz -C regraft --strip-components=1
consume from_archive 'find_package(regraft REQUIRED)' -DCMAKE_PREFIX_PATH="$scratch/regraft"

ln -s "$root" regraft
consume from_subdirectory "add_subdirectory(\"$scratch/regraft\" regraft)"

consume from_git "include(FetchContent)
FetchContent_Declare(regraft GIT_REPOSITORY \"file://$root\" GIT_TAG $(git -C "$root" rev-parse HEAD)
                     SOURCE_DIR \"$scratch/regraft\")
FetchContent_MakeAvailable(regraft)"
