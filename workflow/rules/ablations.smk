# What changes when one choice of the protocol does.

from randfeat._studies.ablations.jobs import Ablations
from randfeat._studies.paper.settings import TRIALS

ABLATIONS = Ablations(CONFIG)
TIMING = CONFIG.ablations.timing

job_variants = lambda w: share(ABLATIONS.changed(w.kind, *set_and_methods(w)), w.part)
ablation_cost = lambda w: ABLATIONS.cost(job_variants(w), DATASETS[w.dataset])
timing_cost = lambda w: costs(w).trials(TIMING.trials * (1 + len(TIMING.leaks) / 2))


rule ablate:
    """Whole experiments under changed configs, several to a job. {kind} is variants or seeds."""
    input:
        files=downloaded,
        family=checked_family,
        screen=lambda w: (
            [] if DATASETS[w.dataset] in CONFIG.ablations.screened else screen_results(w)
        ),
    output:
        "results/jobs/ablate/{dataset}/{methods}/{kind}/{key}/{part}.csv",
    log:
        "logs/ablate/{dataset}/{methods}/{kind}/{key}/{part}.log",
    priority: longest_first(ablation_cost)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(ablation_cost, CONFIG.threads),
    params:
        code=code("ablate.py"),
        runs=lambda w: ABLATIONS.runs(job_variants(w), DATASETS[w.dataset]),
        checksums=checksums,
        locations=locations,
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/ablate.py"


rule time_leaks:
    """Full fits of ReLU, in turns with activations that have no zeros."""
    input:
        data=prepared_data,
        screen=screen_results,
    output:
        "results/jobs/time_leaks/{dataset}/{methods}/{key}.csv",
    log:
        "logs/time_leaks/{dataset}/{methods}/{key}.log",
    priority: longest_first(timing_cost)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(timing_cost, CONFIG.threads),
    params:
        code=code("time_leaks.py"),
        experiment=experiment,
        timing=TIMING.model_dump(exclude={"datasets"}),
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/time_leaks.py"


ablation_results = lambda each, kind: [
    output_of(rules.ablate, **vars(each), kind=kind, part=part)
    for part in parts(ABLATIONS.jobs(kind, *set_and_methods(each)))
]

ROWS["ablations"] = {"ablations": [], "seeds": [], "timing": []}
for each in EXPERIMENTS:
    name, methods = set_and_methods(each)
    if name in CONFIG.ablations.screened + CONFIG.ablations.at_chosen_cell:
        if not ABLATIONS.needs_own_baseline(name, methods):
            ROWS["ablations"]["ablations"] += trial_results(each)
        ROWS["ablations"]["ablations"] += ablation_results(each, "variants")
    if name in CONFIG.ablations.screened:
        ROWS["ablations"]["seeds"] += ablation_results(each, "seeds")
    if name in TIMING.datasets and "relu" in methods:
        ROWS["ablations"]["timing"].append(output_of(rules.time_leaks, **vars(each)))


rule collect_ablations:
    """Gather the ablations' rows, with the protocol's own trials as their baseline."""
    input:
        **rows_to_collect("ablations"),
    output:
        tables_of("ablations"),
    log:
        "logs/collect_ablations.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        columns={"ablations": ["variant", *TRIALS], "seeds": ["seed", *TRIALS], "timing": TRIALS},
        defaults={"variant": "protocol"},
    script:
        "../scripts/collect.py"


rule ablations:
    """What changes when one choice of the protocol does."""
    input:
        everything_of("ablations"),
