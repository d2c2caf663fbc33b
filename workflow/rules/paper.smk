# The experiment of the paper's section 6. The screen is its grid search, and a cell is one
# bandwidth with one learning rate.


rule check_family:
    """Try a user's family of features on a few rows."""
    output:
        "results/jobs/check_family/{methods}/{key}.csv",
    log:
        "logs/check_family/{methods}/{key}.log",
    priority: 20_000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        # It claims every CPU, so that a fault shows before any long job has begun.
        **resources_for(Cost(seconds=0, mem_mb=900), threads=RUN.cpus),
    params:
        code=code("check_family.py"),
        features=lambda wildcards: RUN.own_families[wildcards.methods],
        tensorflow_threads=1,
    script:
        "../scripts/check_family.py"


rule screen:
    """Cross-validate every bandwidth and learning rate on a subset of the training rows."""
    input:
        data=prepared_data,
        family=checked_family,
    output:
        "results/jobs/screen/{dataset}/{methods}/{key}/{part}.csv",
    log:
        "logs/screen/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first(screen_cost, plus=1000)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(screen_cost, CONFIG.threads),
    params:
        code=code("screen.py"),
        experiment=experiment,
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/screen.py"


rule trials:
    """Train on all rows at the screen's best cell, and score the test part."""
    input:
        data=prepared_data,
        family=checked_family,
        screen=screen_results,
    output:
        "results/jobs/trials/{dataset}/{methods}/{key}/{part}.csv",
    log:
        "logs/trials/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first(trials_cost)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(trials_cost, CONFIG.threads),
    params:
        code=code("trials.py"),
        experiment=experiment,
        numbers=trial_numbers,
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/trials.py"


ROWS["paper"] = {
    "screen": [str(path) for each in EXPERIMENTS for path in screen_results(each)],
    "trials": [path for each in EXPERIMENTS for path in trial_results(each)],
    "families": [output_of(rules.check_family, methods=name) for name in RUN.own_families],
}


rule collect:
    """Gather the jobs' rows into screen.csv and trials.csv, and record where they came from."""
    input:
        **rows_to_collect("paper"),
    output:
        tables_of("paper"),
    log:
        "logs/collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        record=run_record(),
    script:
        "../scripts/collect_paper.py"


rule tables:
    """Tables 1 and 2, and how they compare with the paper's."""
    input:
        tables_of("paper"),
    output:
        [captioned(p, "Tables") if p.endswith(".csv") else p for p in summaries_of("paper")],
    log:
        "logs/tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **DRAWING,
    params:
        version=digests.package_digest(),
    script:
        "../scripts/draw.py"


rule figure1:
    """Cross-validated accuracy against the bandwidth."""
    input:
        tables_of("paper"),
    output:
        figure_files("figure1", "Figures"),
    log:
        "logs/figure1.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **DRAWING,
    params:
        version=digests.package_digest(),
        style=CONFIG.figures.model_dump(),
    script:
        "../scripts/draw.py"


# The synthetic sets.
use rule figure1 as figure2 with:
    output:
        figure_files("figure2", "Figures"),
    log:
        "logs/figure2.log",
    localrule: True


# The whole screen.
use rule figure1 as heatmaps with:
    output:
        figure_files("heatmaps", "Figures"),
    log:
        "logs/heatmaps.log",
    localrule: True


# What the trials predict across the plane.
use rule figure1 as boundaries with:
    output:
        figure_files("boundaries", "Figures"),
    log:
        "logs/boundaries.log",
    localrule: True
