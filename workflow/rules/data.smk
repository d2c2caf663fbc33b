# From a generator, or from a publisher's or a user's files, to arrays. A set that cannot be had
# becomes an empty file, which later jobs pass on.


rule generate:
    """Draw a synthetic set's points, and split them: `load` in _datasets/registry.py."""
    input:
        current(),
    output:
        update("data/{dataset}/{part}.{key}.npz"),
    log:
        "logs/generate/{dataset}/{part}.{key}.log",
    priority: 10_000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(cpus=1, start_seconds=1),
    params:
        job=order(),
    script:
        "../scripts/work.py"


rule download:
    """Fetch a real set, or find it in the local folder, and verify it: _datasets/download.py."""
    input:
        current(),
    output:
        temp("data/jobs/download/{dataset}/{key}.sha256"),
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
        job=order(),
    script:
        "../scripts/work.py"


rule prepare:
    """Parse a set, split it and scale its columns: _datasets/registry.py, _replication/protocol/own_data.py."""
    input:
        current(),
        downloaded=those("data/jobs/download/*.sha256"),
    output:
        update("data/jobs/prepare/{dataset}/{key}.npz"),
    log:
        "logs/prepare/{dataset}/{key}.log",
    priority: 10_000
    conda:
        ENVIRONMENT
    resources:
        **needs(cpus=1, start_seconds=2),
    params:
        job=order(),
    script:
        "../scripts/work.py"
