PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint benchmarks

demo: $(VENV)/.ready
	$(BIN)/ordersum summarize examples/wildfire.txt

# A file's tests stay in one worker, so that its fixtures are built once.
test: $(VENV)/.ready
	$(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile

lint: $(VENV)/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# DATA is the folder of datasets that docs/benchmarks.md describes.
DATA ?= ../shared/data
benchmarks: $(VENV)/.ready
	$(BIN)/pip install -q -c constraints.txt -e ".[benchmarks]"
	$(BIN)/python -m benchmarks --data $(DATA)

$(VENV)/.ready: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
