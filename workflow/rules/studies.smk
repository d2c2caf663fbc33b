# The rules of every further study in src/randfeat/_replication/studies/registry.py. A study that is a list of
# arms trains in the rules `screen` and `trials`.

FURTHER = {name: study for name, study in STUDIES.items() if name != "paper"}


rule run_study:
    """Make a measurement that is no arm of the protocol: the study's compute.py."""
    input:
        current(),
        data=those("data/*.npz"),
        family=those("results/jobs/check_family/*.csv"),
        screen=those("results/jobs/screen/*.csv"),
    output:
        update("results/jobs/{study}/{dataset}/{methods}/{key}/{part}.csv"),
    log:
        "logs/{study}/{dataset}/{methods}/{key}/{part}.log",
    wildcard_constraints:
        study="|".join(FURTHER),
    priority: longest_first()
    conda:
        ENVIRONMENT
    threads: threads_of
    resources:
        **needs(),
    params:
        job=order(),
    script:
        "../scripts/work.py"


for name, study in FURTHER.items():
    tables = table_files(name)

    rule:
        """Gather the study's rows, and record where they came from: _replication/run/collect.py."""
        name:
            f"collect_{name}"
        input:
            current(of=tables[0]),
            rows=those("results/jobs/*.csv", of=tables[0]),
        output:
            kept(tables),
        log:
            f"logs/collect_{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **LIGHT,
        params:
            job=order(of=tables[0]),
        script:
            "../scripts/work.py"

    rule:
        """All of the study's files."""
        name:
            name
        input:
            files_of(*filter(None, [study.extends, name])),
