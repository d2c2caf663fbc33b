# Random ReLU Features (Sun, Gilbert and Tewari, 2018), replicated. Settings: config.yaml.
#
#   generate, or download → prepare
#       → screen → trials → collect → tables and figures → write_report
#
# data.smk has the first three rules, paper.smk the next three, and report.smk the rest. studies.smk
# serves every further study, each a target of its name.


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"


RUN = planned_run()


include: "workflow/rules/paper.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/report.smk"


rule paper:
    """Tables 1 and 2, Figures 1 and 2, and the report with its verdicts."""
    default_target: True
    input:
        files_of(*ALWAYS),
        REPORT,


rule report:
    """The same. The report also shows each further study that is asked for or current."""
    input:
        rules.paper.input,


rule everything:
    """The paper and all the studies."""
    input:
        files_of(*STUDIES),
        REPORT,


rule synthetic_sets:
    """The synthetic sets of this seed, in data/. Nothing is trained."""
    input:
        lambda wildcards: RUN.plan.paths(RUN.plan.synthetic_sets()),


onstart:
    RUN.start()


onsuccess:
    RUN.succeed()


onerror:
    RUN.fail()
