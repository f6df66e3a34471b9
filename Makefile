PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SOURCES := feedhunt spamfilter index seeds

.PHONY: run demo test test-more test-all lint bench

run: .venv/.installed-meaning
	$(BIN)/feedhunt run

demo: .venv/.installed
	$(BIN)/feedhunt demo

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal

# The tests that are slow, or need a browser, a cluster or the real embedding model.
test-more: .venv/.installed-dev
	tests/support/install_programs.sh
	tests/support/install_servers.sh
	$(BIN)/pytest -q -n auto --dist worksteal -m "slow or browser or cluster"

test-all: test test-more

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# FEEDS=FOLDER uses that folder's feeds in place of generated ones.
bench: .venv/.installed-dev
	benchmarks/install_peers.sh
	$(BIN)/python benchmarks/peers.py $(FEEDS)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q --disable-pip-version-check -c constraints.txt -e .
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@

.venv/.installed-meaning: .venv/.installed
	$(BIN)/python -m pip install -q --disable-pip-version-check -c constraints.txt -e ".[meaning]" && touch $@ || \
		echo "Search by meaning could not be installed, so search is by words alone."

.venv/.installed-dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q --disable-pip-version-check -c constraints.txt -e ".[dev]"
	$(BIN)/python -m compileall -q $(SOURCES)
	touch .venv/.installed .venv/.installed-meaning $@
