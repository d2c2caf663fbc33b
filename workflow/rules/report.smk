# The report, and its published copy.


rule write_report:
    """Judge the paper's claims, and add each further study that is asked for or up to date."""
    input:
        tables=tables_shown(lambda: RUN.keys.shown),
        figures=lambda wildcards: [f for s in RUN.keys.shown for f in STUDIES[s].figure_files],
    output:
        kept(REPORT, "Report"),
    log:
        "logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **DRAWING,
    params:
        **drawing(REPORT, lambda: RUN.keys.shown),
    script:
        "../scripts/draw.py"


# `publish` copies all studies, and `publish_sweep` one. The paper and its verdicts go together.
PUBLISHING = {f"publish_{name}": ALWAYS if name in ALWAYS else [name] for name in STUDIES}

for target, studies in ({"publish": STUDIES} | PUBLISHING).items():

    rule:
        """Copy to results/published, and redraw figures/published and the report there."""
        name:
            target
        input:
            [rows_of(study) + table_files(study) for study in studies],
        log:
            f"logs/{target}.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            # One at a time, since each rewrites the report.
            local_cpus=RUN.cpus,
        params:
            studies=list(studies),
            root=str(RUN.plan.root),
        script:
            "../scripts/publish.py"
