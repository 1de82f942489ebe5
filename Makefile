PYTHON ?= python3
BIN := .venv/bin
PEERS := aeon dtaidistance h5py implicit meshio onnxruntime pandas pyfmaps pygsp robust_laplacian scikit-surprise \
	torch-geometric trimesh

.PHONY: demo test test-web test-install lint bench-env

demo: .venv/installed
	$(BIN)/crispgraph demo

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-web: .venv/installed
	npm install --prefix examples/web --no-package-lock --no-audit --no-fund
	examples/web/node_modules/.bin/tsc --project examples/web
	$(BIN)/pytest -m browser tests/examples

test-install: .venv/installed
	$(BIN)/pytest -m install tests/install

# aeon holds its dependencies back, so the peers get an environment of their own.
bench-env:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --constraint constraints.txt --editable . $(PEERS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Needs Debian's gcc-arm-none-eabi, libnewlib-arm-none-eabi and qemu-system-arm.
.PHONY: microcontroller
microcontroller: .venv/installed
	$(if $(and $(MODEL),$(RECORDING)),,$(error Give MODEL=FILE and RECORDING=FILE))
	$(BIN)/python examples/microcontroller/run.py "$(MODEL)" "$(RECORDING)"
