# The protocol of the paper's section 6, for the paper's own run and for every other arm. The
# screen is its grid search, and a cell is one bandwidth with one learning rate. The synthetic sets
# share jobs, as in {dataset} = sine+strips. `current()` names no file: it has a job run again if
# its output is not current. `order()` is the call that src/randfeat/_replication/protocol/planner.py planned.


rule check_family:
    """Try a user's family on a few rows: `check_own_family` in _replication/protocol/training.py."""
    input:
        current(),
    output:
        update("results/jobs/check_family/{methods}/{key}.csv"),
    log:
        "logs/check_family/{methods}/{key}.log",
    priority: 20_000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        # It claims every CPU, so that a fault shows before any long job has begun.
        **needs(cpus=RUN.cpus),
    params:
        job=order(),
    script:
        "../scripts/work.py"


rule screen:
    """Cross-validate every cell on a subset of the rows: `run_screens` in _replication/protocol/experiment.py."""
    input:
        current(),
        data=those("data/*.npz"),
        family=those("results/jobs/check_family/*.csv"),
    output:
        update("results/jobs/screen/{dataset}/{methods}/{key}/{part}.csv"),
    log:
        "logs/screen/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first(plus=1000)
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        **needs(),
    params:
        job=order(),
    script:
        "../scripts/work.py"


rule trials:
    """Train on all rows at the best cell, and test: `run_trials` in _replication/protocol/experiment.py."""
    input:
        current(),
        data=those("data/*.npz"),
        family=those("results/jobs/check_family/*.csv"),
        screen=those("results/jobs/screen/*.csv"),
    output:
        update("results/jobs/trials/{dataset}/{methods}/{key}/{part}.csv"),
    log:
        "logs/trials/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first()
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        **needs(),
    params:
        job=order(),
    script:
        "../scripts/work.py"


rule collect:
    """Gather the paper's rows, and record where they came from: _replication/run/collect.py."""
    input:
        current(of="results/trials.csv"),
        rows=those("results/jobs/*.csv", of="results/trials.csv"),
    output:
        update("results/screen.csv"),
        update("results/trials.csv"),
        update("results/boundaries.csv"),
        update("results/provenance.json"),
    log:
        "logs/collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **LIGHT,
    params:
        job=order(of="results/trials.csv"),
    script:
        "../scripts/work.py"
