PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo serve test quick floors lint benchmarks

demo: $(VENV)/.ready
	$(BIN)/ordersum summarize examples/emcee_paper.md

serve: $(VENV)/.ready
	$(BIN)/ordersum serve

# A file's tests stay in one worker, so that its fixtures are built once. By default the files with the fewest tests
# would come last, and those are the slowest.
test: $(VENV)/.ready
	$(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Offline and with an empty cache, so that a test which downloads cannot pass unmarked.
quick: $(VENV)/.ready
	HF_HUB_OFFLINE=1 HF_HUB_CACHE=$(VENV)/no-models $(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile -m "not slow"

# A second environment on top of the first, with each dependency at the lowest version that setup.cfg allows.
FLOORS := $(VENV)/floors
SITE := -c "import site; print(site.getsitepackages()[0])"
floors: $(VENV)/.ready
	$(BIN)/python -m venv $(FLOORS)
	$(BIN)/python $(SITE) > "$$($(FLOORS)/bin/python $(SITE))/tested.pth"
	$(FLOORS)/bin/pip install -q --no-compile --no-warn-conflicts $$($(BIN)/python .ci/floors.py)
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(FLOORS)/bin/python -m pytest -q tests/test_floors.py tests/ordersum/readers -k "not real_documents"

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
