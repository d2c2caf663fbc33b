rule download:
    """Fetch a real set, or find it in the local folder, and verify it."""
    output:
        OUTPUTS["download"],
    log:
        "logs/download/{job}.log",
    priority: 1000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=planned("mem_mb"),
        runtime=planned("runtime"),
    params:
        command=job_command,
    shell:
        "{params.command} 2> {log:q}"


rule prepare:
    """Generate or parse a set, and scale its columns."""
    input:
        job_inputs,
    output:
        OUTPUTS["prepare"],
    log:
        "logs/prepare/{job}.log",
    priority: 1000
    conda:
        ENVIRONMENT
    threads: planned("threads")
    resources:
        mem_mb=planned("mem_mb"),
        runtime=planned("runtime"),
        # Limits that hold on this machine alone, and so do not throttle a cluster.
        local_cpus=planned("threads"),
        local_mb=planned("mem_mb"),
    params:
        command=job_command,
    shell:
        "{params.command} 2> {log:q}"
