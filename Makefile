PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-oldest lint records bench

run: $(VENV)/base  ## Compute and print the paper's table
	$(BIN)/imbx run configs/paper.yaml

test: lint  ## Lint, types, tests and the reproduction
	$(BIN)/imbx run configs/paper.yaml --fresh --out build/results
	$(BIN)/imbx verify build/results/paper configs/published/paper.csv
	$(BIN)/pytest -q -n auto --maxprocesses 4

test-oldest: $(VENV)/base  ## The tests, or ONLY some, on the lowest versions that are allowed
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv venv -q --clear --python $(BIN)/python build/oldest
	$(BIN)/uv pip install -q --python build/oldest --resolution lowest-direct -e ".[dev]"
	build/oldest/bin/pytest -q -n auto --maxprocesses 4 --disable-warnings $(ONLY)

lint: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

records: $(VENV)/base  ## Rebuild everything under results/
	set -e; for config in configs/*.yaml; do $(BIN)/imbx run $$config --fresh; done

bench: $(VENV)/bench  ## Time imbx beside its peers; ONLY="paper search" picks some
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@

$(VENV)/bench: $(VENV)/base benchmarks/requirements.txt
	$(BIN)/python -m pip install -q -r benchmarks/requirements.txt
	touch $@
