# shellcheck shell=sh disable=SC2154
# Sourced by ./run, which sets $root. Each need_* finds a program or installs it.
UV_VERSION=0.13.15
NEWEST_PYTHON=3.15
NODE_VERSION=22
SEAWEEDFS_VERSION=4.18
tools=$root/.tools
PATH=$PATH:$tools/uv/bin
# Trust the machine's certificates, as pip and apt do: a company's proxy signs with its own.
# On a machine that has none, uv's built-in ones serve.
for bundle in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem; do
    if [ -s "$bundle" ]; then export UV_SYSTEM_CERTS="${UV_SYSTEM_CERTS:-true}"; fi
done

have() { command -v "$1" >/dev/null 2>&1; }

apt_install() {
    [ "$(id -u)" = 0 ] && have apt-get || return 1
    echo "Installing $1 with apt-get" >&2
    apt-get -qq update >&2 || true
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# Unpack a Debian package, and the libraries it lacks, into .tools/NAME. Needs no privilege.
apt_unpack() (
    have apt-get || exit 1
    echo "Unpacking $1 into $tools/$1" >&2
    work=$tools/apt
    rm -rf "$work" && mkdir -p "$work/lists/partial" "$work/tree" && cd "$work" || exit 1
    apt() { apt-get -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" "$@"; }
    apt -qq update >/dev/null 2>&1
    libraries=$(apt --simulate --no-install-recommends install "$1" | awk '/^Inst lib/ { print $2 }')
    # shellcheck disable=SC2086
    apt -qq download "$1" $libraries 2>errors || { cat errors >&2 && exit 1; }
    for package in ./*.deb; do dpkg -x "$package" tree || exit 1; done
    rm -rf "${tools:?}/$1" && mv tree "$tools/$1" && rm -rf "$work"
)

need_uv() {
    have uv && return
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        echo "tablelog needs Python 3.11 or newer as python3, or uv." >&2
        exit 1
    fi
    echo "Installing uv $UV_VERSION into $tools/uv" >&2
    # Debian's python3 comes with neither pip nor ensurepip, but pip runs straight from its wheel.
    if python3 -m pip --version >/dev/null 2>&1; then
        set -- python3 -m pip
    elif python3 -m venv --clear "$tools/pip" >/dev/null 2>&1; then
        set -- "$tools/pip/bin/python" -m pip
    elif apt_unpack python3-pip-whl; then
        wheel=$(echo "$tools"/python3-pip-whl/usr/share/python-wheels/pip-*.whl)
        set -- python3 "$wheel/pip"
    else
        echo "This python3 has no pip. Install pip or uv, then try again." >&2
        exit 1
    fi
    rm -rf "$tools/uv" "$tools/uv.new"
    PIP_ROOT_USER_ACTION=ignore PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 "$@" install --quiet \
        --disable-pip-version-check --only-binary :all: --target "$tools/uv.new" "uv==$UV_VERSION" >&2
    mv "$tools/uv.new" "$tools/uv"
}

# The headless shell is preferred: it opens a page in a third of the time. The tests look for the same names.
need_chromium() {
    if [ -n "${TABLELOG_TEST_CHROMIUM-}" ] || have chromium-headless-shell; then return; fi
    # Ubuntu has no such package.
    if ! grep -qs '^ID=ubuntu' /etc/os-release && apt_install chromium-headless-shell; then return; fi
    if have chromium || have chromium-browser || have google-chrome; then return; fi
    if [ "$(id -u)" = 0 ] && have apt-get; then set -- --with-deps; else set --; fi
    "$root/.venv/bin/python" -m playwright install "$@" chromium >&2 ||
        echo "Could not install Chromium, which the browser tests need. Name one in TABLELOG_TEST_CHROMIUM." >&2
}

need_pgbouncer() {
    PATH=$PATH:/usr/sbin:$tools/bin
    if have pgbouncer || apt_install pgbouncer; then return; fi
    if ! apt_unpack pgbouncer; then
        echo "Could not install PgBouncer, which one test needs. Put pgbouncer on PATH." >&2
        return
    fi
    mkdir -p "$tools/bin"
    cat >"$tools/bin/pgbouncer" <<'END'
#!/bin/sh
tree=$(dirname "$0")/../pgbouncer
for libraries in "$tree"/usr/lib/*-linux-* "$tree"/lib/*-linux-*; do
    export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
exec "$tree/usr/sbin/pgbouncer" "$@"
END
    chmod +x "$tools/bin/pgbouncer"
}

# need_conda NAME SPEC: install a conda-forge package into .tools/NAME.
need_conda() {
    [ -d "$tools/$1" ] && return
    echo "Installing $1 from conda-forge into $tools/$1" >&2
    "$root/.venv/bin/python" "$root/.ci/conda.py" "$2" "$tools/$1"
}

need_seaweedfs() {
    have weed || need_conda seaweedfs "seaweedfs $SEAWEEDFS_VERSION.*" ||
        echo "Could not install SeaweedFS, which the tests of the lake in S3 need. Put weed on PATH." >&2
}

need_node() {
    if have npm && node -e 'process.exit(+(parseInt(process.versions.node) < 20))' 2>/dev/null; then return; fi
    need_conda node "nodejs $NODE_VERSION.*" && PATH=$tools/node/bin:$PATH
}

# Installs tests/clients' two lists into .tools/clients, and again when one of them changes.
need_client_generators() {
    lists=$root/tests/clients into=$tools/clients
    wanted=$(cat "$lists/package.json" "$lists/requirements.txt" | cksum)
    if need_node; then
        [ "$(cat "$into/installed" 2>/dev/null)" = "$wanted" ] && return
        echo "Installing the client generators into $into" >&2
        rm -rf "$into" && mkdir -p "$into" && cp "$lists/package.json" "$into" &&
            (cd "$into" && npm install --loglevel=error --no-package-lock --ignore-scripts --no-audit --no-fund >&2) &&
            uv venv --quiet --python "$root/.venv/bin/python" "$into/python" &&
            (cd / && uv pip install --quiet --python "$into/python" -r "$lists/requirements.txt") &&
            echo "$wanted" >"$into/installed" && return
    fi
    echo "Could not install the client generators, which tests/clients needs." >&2
}
