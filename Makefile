PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test quick lint benchmarks

demo: $(VENV)/.ready
	$(BIN)/ordersum summarize examples/wildfire.txt

# A file's tests stay in one worker, so that its fixtures are built once.
test: $(VENV)/.ready
	$(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile

# Offline and with an empty cache, so that a test which downloads cannot pass unmarked.
quick: $(VENV)/.ready
	HF_HUB_OFFLINE=1 HF_HUB_CACHE=$(VENV)/no-models $(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile -m "not slow"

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
