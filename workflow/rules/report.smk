# The rules that make summary tables, figures and the report from the collected results, and that
# publish them. They all call src/randfeat/_replication/run/report.py.

for name, study in STUDIES.items():
    for drawing, files in study.drawings.items():

        rule:
            """Make one figure or set of summary tables (`DRAWINGS` in the study's report.py)."""
            name:
                f"{drawing}_figure" if drawing in STUDIES else drawing
            input:
                rerun_if_outdated(of=files[0]),
                tables=inputs_matching("results/*", of=files[0]),
            output:
                updated_outputs(files, "The paper" if name == "paper" else "Studies"),
            log:
                f"logs/{drawing}.log",
            localrule: True
            conda:
                ENVIRONMENT
            resources:
                **LIGHT,
            params:
                job=work_order(of=files[0]),
            script:
                "../scripts/work.py"


rule write_report:
    """Write the report, including each further study that is requested or up to date."""
    input:
        rerun_if_outdated(of=REPORT[0]),
        tables=inputs_matching("results/*", of=REPORT[0]),
        figures=inputs_matching("figures/*", of=REPORT[0]),
    output:
        updated_outputs(REPORT, "Report"),
    log:
        "logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **LIGHT,
    params:
        job=work_order(of=REPORT[0]),
    script:
        "../scripts/work.py"


# `publish` copies all studies, and `publish_sweep` one. The paper and its verdicts go together.
PUBLISHING = {f"publish_{name}": ALWAYS if name in ALWAYS else [name] for name in STUDIES}


for target, studies in ({"publish": STUDIES} | PUBLISHING).items():

    rule:
        """Copy results to results/published, and redraw the published figures and report."""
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
            # Reserve every CPU, so that no two of these jobs rewrite the report at once.
            local_cpus=RUN.cpus,
        params:
            job=publishing(studies),
        script:
            "../scripts/work.py"
