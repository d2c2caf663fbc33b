use rule prepare as screen with:
    output:
        OUTPUTS["screen"],
    log:
        "logs/screen/{job}.log",
    priority: planned("priority")


use rule prepare as trials with:
    output:
        OUTPUTS["trials"],
    log:
        "logs/trials/{job}.log",
    priority: planned("priority")


rule collect:
    """Gather the jobs' rows into screen.csv and trials.csv."""
    input:
        PLAN.rows("paper"),
    output:
        PLAN.tables("paper"),
    log:
        "logs/collect.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=300,
        runtime=5,
    params:
        command=job_command,
    shell:
        "{params.command} 2> {log:q}"
