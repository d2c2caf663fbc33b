# Random ReLU Features (Sun, Gilbert and Tewari, 2018), replicated. Settings: config.yaml.
#
#   download → prepare → screen → trials → collect → tables and figures → write_report
#
# Each study has a file in workflow/rules/, which ends with a target of the study's name.


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/inputs.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/paper.smk"


for rule_file in dict.fromkeys(STUDIES[name].folder for name in STUDIES if name != "paper"):

    include: f"workflow/rules/{rule_file}.smk"


include: "workflow/rules/report.smk"


rule paper:
    """Tables 1 and 2, Figures 1 and 2, and the report with its verdicts."""
    default_target: True
    input:
        everything_of(*ALWAYS),
        rules.write_report.output,


rule report:
    """The same. The report also shows each further study that is asked for or up to date."""
    input:
        rules.paper.input,


rule everything:
    """The paper and all the studies."""
    input:
        everything_of(*STUDIES),
        rules.write_report.output,


onstart:
    RUN.start()


onsuccess:
    RUN.succeed([study for study in STUDIES if is_collected(study)])


onerror:
    RUN.end()
