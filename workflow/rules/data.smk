# The rules that turn each data set into arrays, whether it is generated, downloaded or a user's
# file. An unavailable data set becomes an empty file, and the jobs that depend on it then write
# empty files too. common.smk defines the helper functions. Python paths start in src/randfeat/.


rule generate:
    """Generate a synthetic data set and its train/test split (`load` in _datasets/registry.py)."""
    input:
        rerun_if_outdated(),
    output:
        update("data/{dataset}/{part}.{key}.npz"),
    log:
        "logs/generate/{dataset}/{part}.{key}.log",
    priority: 10_000
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **estimated_resources(cpus=1, start_seconds=1),
    params:
        job=work_order(),
    script:
        "../scripts/work.py"


rule download:
    """Download a real data set or find it locally, and check its hashes (_datasets/download.py)."""
    input:
        rerun_if_outdated(),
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
        job=work_order(),
    script:
        "../scripts/work.py"


rule prepare:
    """Parse, split and scale a data set (_datasets/registry.py, or _tabular/interface.py)."""
    input:
        rerun_if_outdated(),
        downloaded=inputs_matching("data/jobs/download/*.sha256"),
    output:
        update("data/jobs/prepare/{dataset}/{key}.npz"),
    log:
        "logs/prepare/{dataset}/{key}.log",
    priority: 10_000
    conda:
        ENVIRONMENT
    resources:
        **estimated_resources(cpus=1, start_seconds=2),
    params:
        job=work_order(),
    script:
        "../scripts/work.py"
