# Sourced by the project's scripts. `require_packages NAME...` installs the Debian packages that are missing,
# saying so first. On other systems it names them and goes on, since they may be there under other names.

build_packages=(g++ cmake ninja-build ccache libboost-graph-dev libxtensor-dev libprotozero-dev
  libflatbuffers-dev)
command_packages=(libcli11-dev libfmt-dev nlohmann-json3-dev)
clang_packages=(clang-19 libclang-rt-19-dev)

require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. The build needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing the missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# `require_python REQUIREMENTS...` puts a virtual environment with those files' packages first on the PATH.
require_python() {
  require_packages python3-venv
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  PATH=$PWD/build/venv/bin:$PATH
  local file
  for file in "$@"; do pip install --quiet --disable-pip-version-check --no-compile -r "$file" >&2; done
}
