# The rules of every further study in src/randfeat/_studies/registry.py.

FURTHER = {name: study for name, study in STUDIES.items() if name != "paper"}
drawn_with = lambda name: lambda: RUN.keys.drawn_with(name)
tables_shown = lambda studies: lambda wildcards: [f for s in studies() for f in table_files(s)]


rule run_study:
    """Do one task of a study, or several small ones. Its plan.py lists them."""
    input:
        data=needed("data", "folder"),
        family=needed("family"),
        paper=needed("screen", "trials"),
    output:
        update("results/jobs/{study}/{dataset}/{methods}/{key}/{part}.zip"),
    log:
        "logs/{study}/{dataset}/{methods}/{key}/{part}.log",
    wildcard_constraints:
        study="|".join(FURTHER),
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


for name, study in FURTHER.items():

    rule:
        """Gather the study's rows into its tables, and record where they came from."""
        name:
            f"collect_{name}"
        input:
            rows_of(name),
        output:
            kept(table_files(name)),
        log:
            f"logs/collect_{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **COLLECTING,
        params:
            **collecting(name),
        script:
            "../scripts/collect.py"

    if drawn := study.figure_files + study.summary_files:

        rule:
            """Draw the study's figures and summaries."""
            name:
                f"{name}_figure"
            input:
                tables_shown(drawn_with(name)),
            output:
                kept(drawn, "Studies"),
            log:
                f"logs/{name}_figure.log",
            localrule: True
            conda:
                ENVIRONMENT
            resources:
                **DRAWING,
            params:
                **drawing(drawn, drawn_with(name)),
            script:
                "../scripts/draw.py"

    rule:
        """All of the study's files."""
        name:
            name
        input:
            files_of(*filter(None, [study.extends, name])),
