# The rules of the studies that go beyond the paper, which are listed in
# src/randfeat/_replication/studies/registry.py. A study that only varies the settings of the
# paper's experiment is trained by the rules `screen` and `trials` in paper.smk.

FURTHER = {name: study for name, study in STUDIES.items() if name != "paper"}


rule run_study:
    """Run a study's computation that is neither a grid search nor trials (its compute.py)."""
    input:
        rerun_if_outdated(),
        data=inputs_matching("data/*.npz"),
        family=inputs_matching("results/jobs/check_family/*.csv"),
        screen=inputs_matching("results/jobs/screen/*.csv"),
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
        **estimated_resources(),
    params:
        job=work_order(),
    script:
        "../scripts/work.py"


for name, study in FURTHER.items():
    tables = table_files(name)

    rule:
        """Join the jobs' results into the study's CSV files, with provenance (run/collect.py)."""
        name:
            f"collect_{name}"
        input:
            rerun_if_outdated(of=tables[0]),
            rows=inputs_matching("results/jobs/*.csv", of=tables[0]),
        output:
            updated_outputs(tables),
        log:
            f"logs/collect_{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **LIGHT,
        params:
            job=work_order(of=tables[0]),
        script:
            "../scripts/work.py"

    rule:
        """Make all the tables and figures of one study, and of any study that it extends."""
        name:
            name
        input:
            files_of(*filter(None, [study.extends, name])),
