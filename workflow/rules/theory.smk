# The paper's theorems, illustrated.

# Measured at the default settings. The other experiments take less.
THEOREM_COSTS = {"depth": Cost(150, 2300), "learning_rate": Cost(90, 1100)}
theorem_cost = lambda wildcards: THEOREM_COSTS.get(wildcards.theorem, Cost(15, 1100))


rule illustrate:
    """Measure what one theorem bounds, on seeded examples."""
    output:
        "results/jobs/illustrate/{theorem}/{key}.csv",
    log:
        "logs/illustrate/{theorem}/{key}.log",
    priority: longest_first(theorem_cost)
    conda:
        ENVIRONMENT
    threads: CONFIG.threads
    resources:
        **resources_for(theorem_cost, CONFIG.threads),
    params:
        code=code("illustrate.py"),
        settings=lambda wildcards: getattr(CONFIG.theory, wildcards.theorem).model_dump(),
        seed=CONFIG.seed,
        tensorflow_threads=CONFIG.threads,
    script:
        "../scripts/illustrate.py"


ROWS["theory"] = {name: [output_of(rules.illustrate, theorem=name)] for name, _ in CONFIG.theory}


rule collect_theory:
    """Give the theorems' tables their fixed names."""
    input:
        **rows_to_collect("theory"),
    output:
        tables_of("theory"),
    log:
        "logs/collect_theory.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/collect.py"


use rule figure1 as theory_figure with:
    input:
        tables_of("theory"),
    output:
        figure_files("theory"),
    log:
        "logs/theory_figure.log",
    localrule: True


rule theory:
    """The theorems, illustrated."""
    input:
        everything_of("theory"),
