# The report, and its published copy.


rule write_report:
    """Judge the paper's claims, and assemble the studies' sections."""
    input:
        tables=tables_of("paper") + tables_of("verdicts"),
        figures=STUDIES["paper"].figure_files,
        studies=available_studies,
    output:
        captioned("results/report.html", "Report"),
        "results/report.md",
        "results/verdicts.csv",
    log:
        "logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **DRAWING,
    params:
        version=digests.package_digest(),
    script:
        "../scripts/draw.py"


rule publish:
    """Copy this run to results/published and figures/published. See `make publish`."""
    input:
        [rows_of(study) + tables_of(study) for study in STUDIES],
    log:
        "logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        root=str(RUN.root),
    script:
        "../scripts/publish.py"
