#!/usr/bin/env bash
# Builds examples/host outside the checkout, getting regraft in each of the four ways that CMake offers.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake -S "$root" -B library -G Ninja -DREGRAFT_BUILD_TESTS=OFF -DREGRAFT_BUILD_EXAMPLES=OFF >/dev/null
cmake --install library --prefix installed >/dev/null
(cd library && cpack >/dev/null)
mkdir unpacked
tar -xf library/regraft-*.tar.gz -C unpacked --strip-components=1

# consume NAME CMAKE_CODE [OPTION...]
consume() {
  mkdir "$1"
  cp -r "$root/examples/host" "$1"
  printf 'cmake_minimum_required(VERSION 3.25)\nproject(consumer CXX)\n%s\nadd_subdirectory(host)\n' "$2" >"$1/CMakeLists.txt"
  cmake -S "$1" -B "$1/build" -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}" >/dev/null
  if [[ $(grep -c '"file":' "$1/build/compile_commands.json") != 2 ]] || grep -E -- '-W(all|error)' "$1/build/compile_commands.json"; then
    echo "$1: the consumer got our programs or our warnings" >&2
    exit 1
  fi
  cmake --build "$1/build" >"$1/log" || { cat "$1/log" >&2; exit 1; }
  "$1/build/host/host" | grep -x 'after: Dense@1 Scale@2 Join@0' >/dev/null
  echo "ok    $1"
}

consume from_install 'find_package(regraft 0.1 REQUIRED)' -DCMAKE_PREFIX_PATH="$scratch/installed"
consume from_archive 'find_package(regraft REQUIRED)' -DCMAKE_PREFIX_PATH="$scratch/unpacked"
consume from_subdirectory "add_subdirectory(\"$root\" regraft)"
consume from_git "include(FetchContent)
FetchContent_Declare(regraft GIT_REPOSITORY \"file://$root\" GIT_TAG $(git -C "$root" rev-parse HEAD))
FetchContent_MakeAvailable(regraft)"
