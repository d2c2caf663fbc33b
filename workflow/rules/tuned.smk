# The tuned track: the public estimators and two peers. {track} is tuned or tuned_wide.

from randfeat._studies.tuned.settings import TUNED, Model, Protocol

track = lambda wildcards: getattr(CONFIG, wildcards.track)
tuned_set = lambda wildcards: track(wildcards).datasets[DATASETS[wildcards.dataset]]
tuning_cost = lambda wildcards: track(wildcards).cost(CONFIG, DATASETS[wildcards.dataset])


rule tune:
    """Choose one method's settings on a sample of the training rows, then run its trials."""
    input:
        files=downloaded,
    output:
        "results/jobs/tune/{track}/{dataset}/{method}/{key}.csv",
    log:
        "logs/tune/{track}/{dataset}/{method}/{key}.log",
    priority: longest_first(tuning_cost)
    conda:
        ENVIRONMENT
    threads: lambda wildcards: track(wildcards).threads
    resources:
        **resources_for(tuning_cost, lambda wildcards: track(wildcards).threads),
    params:
        code=code("tune.py"),
        recipe=recipe,
        protocol=lambda w: track(w).model_dump(include=set(Protocol.model_fields)),
        model=lambda w: tuned_set(w).model_dump(include=set(Model.model_fields)),
        checksums=checksums,
        locations=locations,
        tensorflow_threads=lambda wildcards: track(wildcards).threads,
    script:
        "../scripts/tune.py"


for study in ("tuned", "tuned_wide"):
    ROWS[study] = {
        study: [
            output_of(rules.tune, track=study, dataset=slug(name), method=method)
            for name, own in getattr(CONFIG, study).datasets.items()
            if name in CONFIG.selected
            for method in own.methods
        ]
    }


rule collect_tuned:
    """Gather the tuned track's fits."""
    input:
        **rows_to_collect("tuned"),
    output:
        tables_of("tuned"),
    log:
        "logs/collect_tuned.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        columns={"tuned": TUNED, "tuned_wide": TUNED},
    script:
        "../scripts/collect.py"


use rule collect_tuned as collect_tuned_wide with:
    input:
        **rows_to_collect("tuned_wide"),
    output:
        tables_of("tuned_wide"),
    log:
        "logs/collect_tuned_wide.log",
    localrule: True


use rule figure1 as tuned_figure with:
    input:
        tables_of("tuned"),
        lambda wildcards: tables_of("tuned_wide") if is_available("tuned_wide") else [],
    output:
        figure_files("tuned"),
    log:
        "logs/tuned_figure.log",
    localrule: True


rule tuned:
    """What random features reach when used well, at the paper's number of features."""
    input:
        everything_of("tuned"),


rule tuned_wide:
    """The same with many more features. It extends the curves of `tuned`, so it needs that too."""
    input:
        everything_of("tuned", "tuned_wide"),
