PYTHON ?= python3
BIN := .venv/bin
PEERS := aeon dtaidistance h5py implicit meshio onnxruntime pandas pyfmaps pygsp robust_laplacian scikit-surprise \
	torch-geometric trimesh

.PHONY: demo test test-web test-install mutate lint bench-env

demo: .venv/installed
	$(BIN)/crispgraph demo

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-web: .venv/installed
	npm install --prefix examples/web --no-package-lock --no-audit --no-fund
	examples/web/node_modules/.bin/tsc --project examples/web
	$(BIN)/pytest -m browser tests/examples

test-install: .venv/installed
	$(BIN)/pytest -m install tests/install

# Not part of CI. MODULES is part of a path, such as live/ or body/order; SHARE=1 tries every mutant.
SHARE ?= 0.1
mutate: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt 'mutmut==3.10.*'
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -p tests.mutation.plugin --tb=line \
		--modules="$(MODULES)" --share=$(SHARE) --seed=$(or $(SEED),0) --ignore=tests/skeleton/deploy \
		tests/core tests/skeleton tests/stored tests/formats/skeletons/test_store*.py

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
