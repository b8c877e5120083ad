# Functions that install what is missing. The other scripts source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
rust_version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
node_version=26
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

# is_at_least WANTED COMMAND: whether the command is there, in that version or a later one.
is_at_least() {
    local found
    found=$("$2" --version 2>/dev/null | grep -Eo '[0-9]+(\.[0-9]+)+' | head -n 1) || true
    [ -n "$found" ] && printf '%s\n' "$1" "$found" | sort -C -t . -k 1,1n -k 2,2n -k 3,3n
}

need_rust() {
    need cc build-essential
    is_at_least "$rust_version" rustc && return
    if ! command -v rustup >/dev/null; then
        need curl curl ca-certificates
        curl --proto '=https' -sSf https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --default-toolchain "$rust_version" >&2 || true
    fi
    # These choose the toolchain for this run only, ahead of any that came with the system.
    export PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
    export RUSTUP_TOOLCHAIN="$rust_version"
    is_at_least "$rust_version" rustc ||
        rustup toolchain install "$rust_version" --profile default --no-self-update >&2 || true
    if ! is_at_least "$rust_version" rustc; then
        echo "Trodden needs Rust $rust_version or later. Get rustup from https://rustup.rs, and run: rustup update stable" >&2
        exit 1
    fi
}

# Debian's Node.js is too old, but its npm can fetch a newer one into .node.
need_node() {
    need npm npm
    is_at_least "$node_version" node && return
    export PATH="$root/.node/node_modules/.bin:$PATH"
    is_at_least "$node_version" node ||
        npm install --prefix "$root/.node" --no-audit --no-fund "node@$node_version" >&2 || true
    hash -r
    if ! is_at_least "$node_version" node; then
        echo "The tests need Node.js $node_version or later. Get it from https://nodejs.org/en/download" >&2
        exit 1
    fi
}

# need_python REQUIREMENTS_FILE: installs into .venv, and puts that first on the path.
need_python() {
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
    [ -x "$root/.venv/bin/pip" ] || python3 -m venv "$root/.venv"
    export PATH="$root/.venv/bin:$PATH"
    pip install --quiet --disable-pip-version-check --requirement "$1" >&2
}

# need_package PROFILE: builds the Python package into .venv.
need_package() {
    (cd "$root" && VIRTUAL_ENV="$root/.venv" maturin develop --quiet --profile "$1" >&2)
}
