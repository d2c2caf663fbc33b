# The paper's trials at the bandwidths and learning rates that its authors chose.

from randfeat._studies.paper.settings import TRIALS

AT_AUTHORS_CELLS = CONFIG.model_copy(update={"pin": CONFIG.presets.get("authors", {})})
authors_experiment = lambda wildcards: AT_AUTHORS_CELLS.experiment(*set_and_methods(wildcards))


rule authors_trials:
    """Train at the authors' cells, or copy our own trials where our screen chose the same."""
    input:
        data=prepared_data,
        ours=matching_trials_job,
    output:
        "results/jobs/authors_trials/{dataset}/{methods}/{key}/{part}.csv",
    log:
        "logs/authors_trials/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first(trials_cost)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(trials_cost, CONFIG.threads),
    params:
        code=code("authors_trials.py"),
        experiment=authors_experiment,
        numbers=trial_numbers,
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/authors_trials.py"


ROWS["authors_cells"] = {
    "authors_cells": [
        output_of(rules.authors_trials, **vars(each), part=part)
        for each in EXPERIMENTS
        if authors_experiment(each)["pinned"]
        for part in trial_parts(each)
    ]
}


rule collect_authors_cells:
    """Gather the trials at the authors' cells."""
    input:
        **rows_to_collect("authors_cells"),
    output:
        tables_of("authors_cells"),
    log:
        "logs/collect_authors_cells.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        columns={"authors_cells": TRIALS},
        order=["method", "trial"],
    script:
        "../scripts/collect.py"


rule authors_cells:
    """Whether our training gives the authors' numbers at the authors' own settings."""
    input:
        everything_of("authors_cells"),
