# What every run measures beyond the paper's protocol, to decide its four claims.

from randfeat._studies.paper.printed import TABLE_1
from randfeat._studies.verdicts import jobs as verdict_jobs
from randfeat._studies.verdicts.settings import MORE_TRIALS, SHORT_FITS

verdict_cost = lambda wildcards: verdict_jobs.cost(CONFIG, *set_and_methods(wildcards))


rule measure_claims:
    """At the screen's best cells: many more trials of a synthetic set, and many short timed fits."""
    input:
        data=prepared_data,
        screen=screen_results,
    output:
        more_trials="results/jobs/measure_claims/{dataset}/{methods}/{key}/more_trials.csv",
        short_fits="results/jobs/measure_claims/{dataset}/{methods}/{key}/short_fits.csv",
    log:
        "logs/measure_claims/{dataset}/{methods}/{key}.log",
    priority: longest_first(verdict_cost)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(verdict_cost, CONFIG.threads),
    params:
        code=code("measure_claims.py"),
        experiment=experiment,
        sizes=lambda wildcards: verdict_jobs.sizes(CONFIG, DATASETS[wildcards.dataset]),
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/measure_claims.py"


# The claims are about the paper's two methods on the paper's sets.
MEASURED = [
    outputs_of(rules.measure_claims, **vars(each))
    for each in EXPERIMENTS
    if each.methods == "fourier+relu" and each.dataset in TABLE_1
]
ROWS["verdicts"] = {
    "more_trials": [more_trials for more_trials, _ in MEASURED],
    "short_fits": [short_fits for _, short_fits in MEASURED],
}


rule collect_verdicts:
    """Gather the further trials and the short fits."""
    input:
        **rows_to_collect("verdicts"),
    output:
        tables_of("verdicts"),
    log:
        "logs/collect_verdicts.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        columns={"more_trials": MORE_TRIALS, "short_fits": SHORT_FITS},
    script:
        "../scripts/collect.py"


rule verdicts:
    """The measurements behind the verdicts. They are part of every run."""
    input:
        everything_of("verdicts"),
