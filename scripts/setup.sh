# Functions that install what is missing. The other scripts source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH="$PATH:$HOME/.cargo/bin"
# Real recordings, and the baselines that benchmarks compare with. They are not part of the project.
export TRODDEN_SHARED="${TRODDEN_SHARED:-$root/../shared}"

# install_packages DEBIAN_PACKAGE...
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Please install your system's equivalent of: $*" >&2
        exit 1
    fi
    local sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq >&2
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# need COMMAND DEBIAN_PACKAGE...
need() {
    command -v "$1" >/dev/null || install_packages "${@:2}"
}

need_rust() {
    need cc build-essential
    if ! command -v cargo >/dev/null; then
        need curl curl ca-certificates
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
}

# need_python REQUIREMENTS_FILE: installs into .venv, and puts that first on the path.
need_python() {
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
    [ -x "$root/.venv/bin/pip" ] || python3 -m venv "$root/.venv"
    export PATH="$root/.venv/bin:$PATH"
    pip install --quiet --disable-pip-version-check --requirement "$1" >&2
}

# Builds the Python package into .venv.
need_package() {
    (cd "$root" && VIRTUAL_ENV="$root/.venv" maturin develop --quiet --release >&2)
}
