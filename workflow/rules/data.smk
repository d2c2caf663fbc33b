# From a publisher's files, a generator or a user's file to arrays. A set that cannot be had
# becomes an empty file, which later jobs pass on.


rule download:
    """Fetch a real set, or find it in the local folder, and verify it."""
    output:
        "data/jobs/download/{dataset}/{key}.sha256",
    log:
        "logs/download/{dataset}/{key}.log",
    priority: 10_000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        seconds=1,
        mem_mb=200,
    params:
        **JOB,
    script:
        "../scripts/download.py"


rule prepare:
    """Generate or parse a set, split it, and standardise its columns."""
    input:
        files=needed("folder"),
    output:
        update("data/jobs/prepare/{dataset}/{key}.npz"),
    log:
        "logs/prepare/{dataset}/{key}.log",
    priority: 10_000
    conda:
        ENVIRONMENT
    resources:
        **resources_for(cost_of, start_seconds=2),
    params:
        **JOB,
    script:
        "../scripts/prepare.py"


rule read_file:
    """Read a user's file, split it, and encode its columns."""
    output:
        update("data/jobs/read_file/{dataset}/{key}.npz"),
    log:
        "logs/read_file/{dataset}/{key}.log",
    priority: 10_000
    conda:
        ENVIRONMENT
    resources:
        **resources_for(cost_of, start_seconds=2),
    params:
        **JOB,
    script:
        "../scripts/read_file.py"
