#!/usr/bin/env bash
# Puts the peers that `make bench` compares with into .cache/peers. One that cannot be had is left out.
set -uo pipefail
peers="$(cd "$(dirname "$0")/.." && pwd)/.cache/peers"
mkdir -p "$peers" && cd "$peers" || exit 1

if [ ! -e reader/installed ]; then
    # reader needs Python 3.12 for its current release.
    python=$(ls -d "$HOME"/.pyenv/versions/3.1[2-9]*/bin/python 2>/dev/null | head -n 1)
    "${python:-python3}" -m venv reader && reader/bin/pip install -q reader && touch reader/installed
fi

if [ ! -x miniflux/usr/bin/miniflux ] && command -v apt-get >/dev/null; then
    # Debian 13 packages Miniflux. A private apt state fetches it without touching the system's.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v security | head -n 1)
    mkdir -p apt/lists/partial apt/none
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" > apt/sources.list
    private=(-qq -o "Dir::State::lists=$peers/apt/lists" -o "Dir::Etc::sourcelist=$peers/apt/sources.list"
             -o "Dir::Etc::sourceparts=$peers/apt/none" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
    apt-get "${private[@]}" update && apt-get "${private[@]}" download miniflux && dpkg-deb -x miniflux_*.deb miniflux
    rm -rf apt miniflux_*.deb
fi

if [ ! -x ../meilisearch/bin/meilisearch ] && command -v micromamba >/dev/null; then
    # For the search benchmark, in .cache/meilisearch.
    micromamba create -q -y -p "${peers%/*}/meilisearch" --override-channels -c conda-forge meilisearch
fi
exit 0
