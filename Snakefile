# Random ReLU Features (Sun, Gilbert and Tewari, 2018), replicated. Settings: config.yaml.
#
#   generate, or download → prepare
#       → screen → trials → collect → tables and figures → write_report
#
# The rule `screen` is the grid search over bandwidths and learning rates, and `trials` trains and
# tests at the best grid point. The rules are in workflow/rules/: data.smk has the first three,
# paper.smk the next three, and report.smk the rest. studies.smk has the rules of the further
# studies, each of which is a target, as in `snakemake sweep`.


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"


RUN = planned_run()


include: "workflow/rules/paper.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/report.smk"


rule paper:
    """Make Tables 1 and 2, Figures 1 and 2, and the report on whether the paper's claims hold."""
    default_target: True
    input:
        files_of(*ALWAYS),
        REPORT,


rule report:
    """The same as `paper`. The report also shows further studies that are requested or current."""
    input:
        rules.paper.input,


rule everything:
    """Run the paper's experiment and every further study."""
    input:
        files_of(*STUDIES),
        REPORT,


rule synthetic_sets:
    """Generate the synthetic data sets for the config's seed in data/, without training."""
    input:
        lambda wildcards: RUN.plan.paths(RUN.plan.synthetic_sets()),


onstart:
    RUN.start()


onsuccess:
    RUN.succeed()


onerror:
    RUN.fail()
