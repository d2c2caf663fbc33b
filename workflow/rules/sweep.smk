# Accuracy against the number of features and of training rows.

from randfeat._studies.sweep.settings import SWEEP

sweep_cost = lambda w: CONFIG.sweep.cost(CONFIG, *set_and_methods(w), w.varied, int(w.value))


rule sweep_size:
    """The screen and the trials with one size changed: {varied} is n_features or train_rows."""
    input:
        data=prepared_data,
        family=checked_family,
        screen=lambda w: [] if CONFIG.sweep.screen_each_size else screen_results(w),
    output:
        "results/jobs/sweep_size/{dataset}/{methods}/{key}/{varied}-{value}.csv",
    log:
        "logs/sweep_size/{dataset}/{methods}/{key}/{varied}-{value}.log",
    priority: longest_first(sweep_cost)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(sweep_cost, CONFIG.threads),
    params:
        code=code("sweep_size.py"),
        experiment=experiment,
        trials=CONFIG.trials,
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/sweep_size.py"


ROWS["sweep"] = {
    "sweep": [
        output_of(rules.sweep_size, **vars(each), varied=varied, value=value)
        for each in EXPERIMENTS
        for varied, value in CONFIG.sweep.sizes
    ]
}


rule collect_sweep:
    """Gather the sweep's trials."""
    input:
        **rows_to_collect("sweep"),
    output:
        tables_of("sweep"),
    log:
        "logs/collect_sweep.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        columns={"sweep": SWEEP},
    script:
        "../scripts/collect.py"


use rule figure1 as sweep_figure with:
    input:
        tables_of("sweep"),
        lambda wildcards: tables_of("paper") if is_available("paper") else [],
    output:
        figure_files("sweep"),
    log:
        "logs/sweep_figure.log",
    localrule: True


rule sweep:
    """Accuracy against the number of features and of training rows."""
    input:
        everything_of("sweep"),
