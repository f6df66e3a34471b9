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
    micromamba create --yes --quiet --prefix "$cache/${2%%[= ]*}" --override-channels --channel conda-forge $2
}

# The first that is found is the one that the tests start.
has_postgres() {
    newest=$(ls -d /usr/lib/postgresql/*/bin 2>/dev/null | sort -r | head -n 1)
    for program in "$cache/postgresql/bin/pg_config" "$newest/pg_config" "$(command -v pg_config)"; do
        if [ -x "$program" ]; then
            [ -f "$("$program" --sharedir)/extension/vector.control" ]
            return
        fi
    done
    return 1
}

has_postgres || install "PostgreSQL with pgvector" "postgresql pgvector" \
    "install PostgreSQL 14 or later and pgvector 0.8 or later with your system's packages"
[ -x "${OPENSEARCH_HOME:-$cache/opensearch/libexec/opensearch}/bin/opensearch" ] ||
    install OpenSearch opensearch=3.5.0 "unpack OpenSearch 3 (without plugins) and set OPENSEARCH_HOME to its folder"
