# The experiment of the paper's section 6, both unchanged and in the variations that further studies
# run. `screen` is the grid search, in which a grid point is one bandwidth with one learning rate.
# The synthetic data sets are small and share jobs, as in {dataset} = sine+strips.
#
# common.smk defines the helper functions. Python paths start in src/randfeat/_replication/, where
# protocol/planner.py plans these jobs.


rule check_family:
    """Test a user's class of features on a few rows (`check_own_family`, protocol/training.py)."""
    input:
        rerun_if_outdated(),
    output:
        update("results/jobs/check_family/{methods}/{key}.csv"),
    log:
        "logs/check_family/{methods}/{key}.log",
    priority: 20_000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        # Reserve every CPU, so that an error in the class shows before any long job starts.
        **estimated_resources(cpus=RUN.cpus),
    params:
        job=work_order(),
    script:
        "../scripts/work.py"


rule screen:
    """Cross-validate every grid point (`run_grid_searches` in protocol/experiment.py)."""
    input:
        rerun_if_outdated(),
        data=inputs_matching("data/*.npz"),
        family=inputs_matching("results/jobs/check_family/*.csv"),
    output:
        update("results/jobs/screen/{dataset}/{methods}/{key}/{part}.csv"),
    log:
        "logs/screen/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first(plus=1000)
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        **estimated_resources(),
    params:
        job=work_order(),
    script:
        "../scripts/work.py"


rule trials:
    """Train at the best grid point, and test (`run_trials` in protocol/experiment.py)."""
    input:
        rerun_if_outdated(),
        data=inputs_matching("data/*.npz"),
        family=inputs_matching("results/jobs/check_family/*.csv"),
        screen=inputs_matching("results/jobs/screen/*.csv"),
    output:
        update("results/jobs/trials/{dataset}/{methods}/{key}/{part}.csv"),
    log:
        "logs/trials/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first()
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        **estimated_resources(),
    params:
        job=work_order(),
    script:
        "../scripts/work.py"


rule collect:
    """Join the jobs' results into the paper's CSV files, with provenance (run/collect.py)."""
    input:
        rerun_if_outdated(of="results/trials.csv"),
        rows=inputs_matching("results/jobs/*.csv", of="results/trials.csv"),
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
        job=work_order(of="results/trials.csv"),
    script:
        "../scripts/work.py"
