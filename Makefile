# make           build the pinned environment and run the workflow (CORES=4, TARGET=papers)
# make test      run the tests          make lint   check style, types and layering
# make docs      rewrite the settings tables from the schema
PYTHON ?= python3
CORES ?= all
TARGET ?=
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: run test lint docs environment

run: $(VENV)/.run
	$(VENV)/bin/snakemake --cores $(CORES) $(TARGET)

test: $(VENV)/.dev
	$(VENV)/bin/pytest -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	$(VENV)/bin/snakefmt --check Snakefile workflow
	$(VENV)/bin/snakemake --lint

docs: $(VENV)/.run
	$(VENV)/bin/python -m kvote.reference

environment: $(VENV)/.dev

$(VENV)/.run: envs/requirements.txt pyproject.toml
	test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet -r envs/requirements.txt -e .
	touch $@

$(VENV)/.dev: $(VENV)/.run envs/requirements-dev.txt
	$(VENV)/bin/python -m pip install --quiet -r envs/requirements.txt -r envs/requirements-dev.txt
	touch $@
