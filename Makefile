PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint wheel-check docs bench soak faults

# `make run` shows the demo. `make run REPOS="a b" ARGS="--coder ..."` runs a fleet on your own repos.
run: $(VENV)/.installed
	@exec $(BIN)/protoagent $(if $(REPOS),up $(REPOS),demo) $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry protoagent plugins

# Installs the wheel as a user would, with no constraints file, and ships a feature with it.
wheel-check: $(VENV)/.installed-dev
	set -e; folder=$$(mktemp -d); trap 'rm -rf "$$folder"' EXIT; \
	$(BIN)/python -m build --quiet --outdir "$$folder/dist"; \
	$(BIN)/python -m venv "$$folder/venv"; \
	"$$folder/venv/bin/pip" install --quiet --disable-pip-version-check "$$folder"/dist/*.whl; \
	TEST_INSTALLED="$$folder/venv" $(BIN)/pytest tests/installed/check_wheel.py

# REPOS names real estates for the review's rows.
bench: $(VENV)/.installed-dev
	@missed=0; for name in startup spinup dispatch fleet scale features campaign github sandbox "review $(REPOS)" "full_review $(REPOS)"; do $(BIN)/python -m benchmarks.$$name || missed=1; done; exit $$missed

soak: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks.soak

faults: $(VENV)/.installed-dev
	$(BIN)/python -m tests.faults $(ARGS)

docs: $(VENV)/.installed
	$(BIN)/python docs/generate.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "protoagent needs Python 3.11 or newer; try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ $(VENV)/.installed
