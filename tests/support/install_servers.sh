#!/bin/sh
# Installs the servers that the cluster's tests and benchmarks start, under .cache/, unless they are there already.
set -eu
cache=$(cd "$(dirname "$0")/../.." && pwd)/.cache

install() {
    if ! command -v micromamba >/dev/null; then
        echo "The cluster's tests need $1, which this script installs with micromamba, and that is not on the PATH." >&2
        echo "Install micromamba, or $3." >&2
        exit 1
    fi
    echo "Installing $1 in .cache/"
    micromamba create --yes --quiet --prefix "$cache/${2%%=*}" --override-channels --channel conda-forge "$2"
}

has_postgres() {
    for program in "$cache/postgresql/bin/initdb" /usr/lib/postgresql/*/bin/initdb "$(command -v initdb)"; do
        [ -x "$program" ] && return 0
    done
    return 1
}

has_postgres || install PostgreSQL postgresql "install PostgreSQL 14 or later with your system's packages"
[ -x "${OPENSEARCH_HOME:-$cache/opensearch/libexec/opensearch}/bin/opensearch" ] ||
    install OpenSearch opensearch=3.5.0 "unpack OpenSearch 3 (without plugins) and set OPENSEARCH_HOME to its folder"
