# make           build the pinned environment and run the workflow (CORES=4, TARGET=papers)
# make test      run the tests          make lint   check style, types and layering
# make test-oldest   run the quick tests on the lower bounds in pyproject.toml, under Python 3.15
# make docs      rewrite the settings tables from the schema
PYTHON ?= python3
CORES ?= $(or $(SLURM_CPUS_PER_TASK),$(SLURM_CPUS_ON_NODE),all)
TARGET ?=
WORKERS ?= 2
VENV := .venv
OLDEST := .venv-oldest
LATEST_PYTHON ?= python3.15
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: run test test-oldest lint docs environment

run: $(VENV)/.run
	$(VENV)/bin/snakemake --cores $(CORES) $(TARGET)

test: $(VENV)/.dev
	$(VENV)/bin/pytest -n $(WORKERS) --dist loadfile

test-oldest: $(OLDEST)/.dev
	env -u KVOTE_SLOW_TESTS -u KVOTE_FORMATS -u KVOTE_BENCHMARK \
		PATH="$(CURDIR)/$(OLDEST)/bin:$$PATH" $(OLDEST)/bin/pytest -n $(WORKERS) --dist loadfile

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

# Indirect dependencies take the newest versions that fit; the test tools keep their pins.
$(OLDEST)/.dev: pyproject.toml envs/oldest.py envs/requirements-dev.txt
	$(LATEST_PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/python envs/oldest.py > $(OLDEST)/requirements.txt
	grep -E '^(pytest|pytest-xdist|hypothesis|pypdf|playwright|axe-playwright-python)==' \
		envs/requirements-dev.txt >> $(OLDEST)/requirements.txt
	$(OLDEST)/bin/python -m pip install --quiet -r $(OLDEST)/requirements.txt -e .
	touch $@
