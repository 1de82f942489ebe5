PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-web test-install lint bench-env

demo: .venv/installed
	$(BIN)/crispgraph demo

test: lint
	$(BIN)/pytest

test-web: .venv/installed
	npm install --prefix examples/web --no-package-lock --no-audit --no-fund
	$(BIN)/pytest -m browser tests/examples

test-install: .venv/installed
	$(BIN)/pytest -m install tests/install

# aeon holds its dependencies back, so the peers get an environment of their own.
bench-env:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --constraint constraints.txt --editable . aeon

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
