# The experiment of the paper's section 6. The screen is its grid search, and a cell is one
# bandwidth with one learning rate. Small sets share a job, as in {dataset} = sine+strips.

PAPER = STUDIES["paper"]
figure = lambda name: [f"figures/{name}.png", f"figures/{name}.pdf"]
from_paper = lambda files: drawing(files, lambda: ["paper"])


rule check_family:
    """Try a user's family of features on a few rows."""
    output:
        update("results/jobs/check_family/{methods}/{key}.zip"),
    log:
        "logs/check_family/{methods}/{key}.log",
    priority: 20_000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        # It claims every CPU, so that a fault shows before any long job has begun.
        **resources_for(cost_of, threads=RUN.cpus),
    params:
        **JOB,
    script:
        "../scripts/check_family.py"


rule screen:
    """Cross-validate every cell on a subset of the rows: `screen_part` in paper/compute.py."""
    input:
        data=needed("data"),
        family=needed("family"),
    output:
        update("results/jobs/screen/{dataset}/{methods}/{key}/{part}.zip"),
    log:
        "logs/screen/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first(plus=1000)
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        **TRAINING,
    params:
        **JOB,
        tensorflow_threads=threads_of,
    script:
        "../scripts/compute.py"


rule trials:
    """Train on all rows at the best cell, and test: `numbered_trials` in paper/compute.py."""
    input:
        data=needed("data"),
        family=needed("family"),
        screen=needed("screen"),
    output:
        update("results/jobs/trials/{dataset}/{methods}/{key}/{part}.zip"),
    log:
        "logs/trials/{dataset}/{methods}/{key}/{part}.log",
    priority: longest_first()
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        **TRAINING,
    params:
        **JOB,
        tensorflow_threads=threads_of,
    script:
        "../scripts/compute.py"


rule collect:
    """Gather the jobs' rows into screen.csv and trials.csv, and record where they came from."""
    input:
        rows_of("paper"),
    output:
        kept(table_files("paper")),
    log:
        "logs/collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        **collecting("paper"),
        # provenance.json holds the whole config, but for the style of figures.
        config=RUN.config.model_dump(mode="json", exclude={"figures"}),
    script:
        "../scripts/collect.py"


rule tables:
    """Tables 1 and 2, and how they compare with the paper's."""
    input:
        table_files("paper"),
    output:
        kept(PAPER.summary_files, "Tables"),
    log:
        "logs/tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **DRAWING,
    params:
        **from_paper(PAPER.summary_files),
    script:
        "../scripts/draw.py"


# Cross-validated accuracy against the bandwidth.
use rule tables as figure1 with:
    output:
        kept(figure("figure1"), "Figures"),
    log:
        "logs/figure1.log",
    localrule: True
    params:
        **from_paper(figure("figure1")),


# The same beside the authors' curves.
use rule tables as figure1_vs_paper with:
    output:
        kept(figure("figure1_vs_paper"), "Figures"),
    log:
        "logs/figure1_vs_paper.log",
    localrule: True
    params:
        **from_paper(figure("figure1_vs_paper")),


# The synthetic sets.
use rule tables as figure2 with:
    output:
        kept(figure("figure2"), "Figures"),
    log:
        "logs/figure2.log",
    localrule: True
    params:
        **from_paper(figure("figure2")),


# The whole screen.
use rule tables as heatmaps with:
    output:
        kept(figure("heatmaps"), "Figures"),
    log:
        "logs/heatmaps.log",
    localrule: True
    params:
        **from_paper(figure("heatmaps")),


# What the trials predict across the plane.
use rule tables as boundaries with:
    output:
        kept(figure("boundaries"), "Figures"),
    log:
        "logs/boundaries.log",
    localrule: True
    params:
        **from_paper(figure("boundaries")),
