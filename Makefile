# Needs only Python 3.11+ and make. Further arguments for Snakemake: make paper ARGS="--config seed=1"
PYTHON ?= python3
BIN := .venv/bin
ENVIRONMENT := .venv/installed

.PHONY: paper quick test test-slow lint redraw publish bench test-slurm test-conda pins

paper: $(ENVIRONMENT)
	$(BIN)/snakemake --cores 8 $(ARGS)

quick: $(ENVIRONMENT)
	$(BIN)/snakemake everything --cores 8 --configfile workflow/quick.yaml --directory runs/quick

test: $(ENVIRONMENT)
	$(BIN)/pytest -n 2 -m "not slow"

test-slow: $(ENVIRONMENT)
	$(BIN)/pytest -n 2 --dist loadgroup -m slow

lint: $(ENVIRONMENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Tables, figures and the report from the published CSVs, with no training.
redraw: $(ENVIRONMENT)
	$(BIN)/randfeat redraw runs/redrawn

# Runs whatever is missing of the paper and all studies, then replaces the published results.
publish: $(ENVIRONMENT)
	$(BIN)/snakemake publish --cores 8

bench: $(ENVIRONMENT)
	$(BIN)/python -m benchmarks $(ARGS)

# As root, with Debian's slurmctld, slurmd, slurm-client and munge installed.
test-slurm: $(ENVIRONMENT)
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/deployment/slurm.sh

# With conda on the PATH.
test-conda: $(ENVIRONMENT)
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/deployment/conda.sh

# The newest versions that pyproject.toml allows. Copy them to envs/environment.yaml too.
pins:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install -e ".[dev]"
	grep '^#' envs/pins.txt > .venv/pins.txt
	$(BIN)/python -m pip freeze --exclude-editable >> .venv/pins.txt
	mv .venv/pins.txt envs/pins.txt

$(ENVIRONMENT): pyproject.toml envs/pins.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: set PYTHON to one.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/pins.txt -e ".[dev]"
	touch $@
