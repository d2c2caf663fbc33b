rule tables:
    """Tables 1 and 2, and how they compare with the paper's."""
    input:
        drawing_inputs(["paper"]),
    output:
        captioned("results/table1.csv", "Tables"),
        captioned("results/table2.csv", "Tables"),
        captioned("results/table1_vs_paper.csv", "Tables"),
        captioned("results/table2_vs_paper.csv", "Tables"),
        expand("results/table{n}.{suffix}", n=[1, 2], suffix=["md", "tex"]),
        expand("results/table{n}_vs_paper.md", n=[1, 2]),
    log:
        "logs/tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=450,
        runtime=5,
        local_cpus=1,
    params:
        command=drawing_command("tables", ["paper"]),
        version=drawn_from(),
    shell:
        "{params.command} 2> {log:q}"


use rule tables as figure1 with:
    input:
        drawing_inputs(["paper"]),
    output:
        figure_files("figure1", "Figures"),
    log:
        "logs/figure1.log",
    params:
        command=drawing_command("figure1", ["paper"]),
        version=drawn_from(),


use rule tables as figure2 with:
    input:
        drawing_inputs(["paper"]),
    output:
        figure_files("figure2", "Figures"),
    log:
        "logs/figure2.log",
    params:
        command=drawing_command("figure2", ["paper"]),
        version=drawn_from(),


use rule tables as heatmaps with:
    input:
        drawing_inputs(["paper"]),
    output:
        figure_files("heatmaps", "Figures"),
    log:
        "logs/heatmaps.log",
    params:
        command=drawing_command("heatmaps", ["paper"]),
        version=drawn_from(),


use rule tables as boundaries with:
    input:
        drawing_inputs(["paper"]),
    output:
        figure_files("boundaries", "Figures"),
    log:
        "logs/boundaries.log",
    params:
        command=drawing_command("boundaries", ["paper"]),
        version=drawn_from(),


use rule tables as theory_figure with:
    input:
        drawing_inputs(["theory"]),
    output:
        figure_files("theory", "Studies"),
    log:
        "logs/theory_figure.log",
    params:
        command=drawing_command("theory", ["theory"]),
        version=drawn_from(),


use rule tables as tuned_figure with:
    input:
        drawing_inputs([], TUNED),
    output:
        figure_files("tuned", "Studies"),
    log:
        "logs/tuned_figure.log",
    params:
        command=drawing_command("tuned", [], TUNED),
        version=drawn_from(TUNED),


use rule tables as write_report with:
    input:
        drawing_inputs(["paper"], STUDIES),
        report_figures,
    output:
        captioned("results/report.html", "Report"),
        "results/report.md",
    log:
        "logs/write_report.log",
    params:
        command=drawing_command("report", ["paper"], STUDIES),
        version=drawn_from(STUDIES),


rule publish:
    """Copy this run to results/published and figures/published. See `make publish`."""
    input:
        everything_of("paper", *STUDIES),
    log:
        "logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=lambda wildcards, input: command("publish", {"root": str(ROOT)}, [], []),
    shell:
        "{params.command} 2> {log:q}"
