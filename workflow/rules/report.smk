# From the tables of rows to the summaries, the figures and the report, and their published copies.

for name, study in STUDIES.items():
    for drawing, files in study.drawings.items():

        rule:
            """Draw one figure, or one set of summaries: `DRAWINGS` in the study's report.py."""
            name:
                f"{drawing}_figure" if drawing in STUDIES else drawing
            input:
                current(of=files[0]),
                tables=those("results/*", of=files[0]),
            output:
                kept(files, "The paper" if name == "paper" else "Studies"),
            log:
                f"logs/{drawing}.log",
            localrule: True
            conda:
                ENVIRONMENT
            resources:
                **LIGHT,
            params:
                job=order(of=files[0]),
            script:
                "../scripts/work.py"


rule write_report:
    """Record the run, with each further study that is asked for or current: _replication/run/report.py."""
    input:
        current(of=REPORT[0]),
        tables=those("results/*", of=REPORT[0]),
        figures=those("figures/*", of=REPORT[0]),
    output:
        kept(REPORT, "Report"),
    log:
        "logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **LIGHT,
    params:
        job=order(of=REPORT[0]),
    script:
        "../scripts/work.py"


# `publish` copies all studies, and `publish_sweep` one. The paper and its verdicts go together.
PUBLISHING = {f"publish_{name}": ALWAYS if name in ALWAYS else [name] for name in STUDIES}
publishing = lambda studies: lambda wildcards, output: RUN.plan.order(RUN.plan.publish(studies))

for target, studies in ({"publish": STUDIES} | PUBLISHING).items():

    rule:
        """Copy to results/published, and redraw figures/published and the report there."""
        name:
            target
        input:
            [table_files(study) for study in studies],
        log:
            f"logs/{target}.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            # One at a time, since each rewrites the report.
            local_cpus=RUN.cpus,
        params:
            job=publishing(studies),
        script:
            "../scripts/work.py"
