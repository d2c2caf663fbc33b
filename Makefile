# Needs only Python 3.11 to 3.14, and make. Another Python: make paper PYTHON=python3.12
# Further arguments for Snakemake: make paper ARGS="--config seed=1"
BIN := .venv/bin
ENVIRONMENT := .venv/installed
LOWEST := .venv/lowest

# The interpreter behind a command, or nothing if it does not run.
interpreter = $(shell $(1) -c 'import os, sys; print(os.path.realpath(sys.executable))' 2>/dev/null)
IN_USE := $(call interpreter,$(BIN)/python)
PYTHON ?= $(if $(IN_USE),"$(IN_USE)",python3)

# TensorFlow has builds for these only. As a line of a recipe, `check` stops make before it starts.
system = $(shell $(PYTHON) -c 'import platform as p; print(" ".join((p.python_version(), p.system() + "-" + p.machine())))' 2>/dev/null)
check = $(if $(filter 3.11.% 3.12.% 3.13.% 3.14.%,$(system)),,\
    $(error Python 3.11 to 3.14 is needed, and $(PYTHON) is $(or $(firstword $(system)),not found): set PYTHON to one))\
    $(if $(filter Darwin-x86_64,$(system)),\
    $(error TensorFlow has no build for Intel Macs: use Linux, or an arm64 Python on Apple silicon))

.PHONY: paper quick test test-slow test-lowest lint docs article redraw publish bench test-slurm test-conda pins

paper: $(ENVIRONMENT)
	$(BIN)/snakemake --cores 8 $(ARGS)

quick: $(ENVIRONMENT)
	$(BIN)/snakemake everything --cores 8 --configfile workflow/quick.yaml --directory runs/quick

test: $(ENVIRONMENT)
	$(BIN)/pytest -n 2 -m "not slow"

test-slow: $(ENVIRONMENT)
	$(BIN)/pytest -n 2 --dist loadgroup -m slow

# The quick tests on the oldest minor versions that pyproject.toml allows, in their own environment.
# ARGS="-m slow --dist loadgroup" runs the others. It has no extras,
# since the Slurm plugin needs a later pandas.
test-lowest:
	@$(check)
	$(PYTHON) -m venv --clear $(LOWEST)
	sed -n 's/^    "\([a-z0-9-]*\)>=\([0-9.]*\)\(.*\)",$$/\1~=\2.0\3/p' pyproject.toml > $(LOWEST)/bounds.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/bounds.txt -e . build hypothesis pytest-xdist
	$(LOWEST)/bin/pytest -n 2 -m "not slow" $(ARGS)

lint: $(ENVIRONMENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# The manual as a site, in site/. It needs no network, and any warning is an error.
docs: $(ENVIRONMENT)
	$(BIN)/python -m docs.published
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs . site

# results/published/article.pdf, from the published CSVs.
article: $(ENVIRONMENT)
	$(BIN)/python -m article

# Tables, figures and the report from the published CSVs, with no training.
redraw: $(ENVIRONMENT)
	$(BIN)/randfeat redraw runs/redrawn

# Runs whatever is missing, then replaces the published results. One study: make publish STUDY=sweep
publish: $(ENVIRONMENT)
	$(BIN)/snakemake publish$(if $(STUDY),_$(STUDY)) --cores 8 $(ARGS)

bench: $(ENVIRONMENT)
	$(BIN)/python -m pip install --quiet --constraint envs/pins.txt -e ".[panel]"
	$(BIN)/python -m benchmarks $(ARGS)

# As root, with Debian's slurmctld, slurmd, slurm-client and munge installed.
test-slurm: $(ENVIRONMENT)
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/deployment/slurm.sh $(ARGS)

# With conda on the PATH.
test-conda: $(ENVIRONMENT)
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/deployment/conda.sh

# The newest versions that pyproject.toml allows. Copy them to envs/environment.yaml too.
pins:
	@$(check)
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install -e ".[dev]"
	grep -E '^(#|h5py)' envs/pins.txt > .venv/pins.txt
	$(BIN)/python -m pip freeze --exclude-editable --exclude h5py >> .venv/pins.txt
	mv .venv/pins.txt envs/pins.txt

# An environment of another Python is replaced, however new it is.
ifneq ($(call interpreter,$(PYTHON)),$(IN_USE))
.PHONY: $(ENVIRONMENT)
CLEAR := --clear
endif

$(ENVIRONMENT): pyproject.toml envs/pins.txt
	@$(check)
	$(PYTHON) -m venv $(CLEAR) .venv
	$(BIN)/python -m pip install --quiet --constraint envs/pins.txt -e ".[dev]"
	touch $@
